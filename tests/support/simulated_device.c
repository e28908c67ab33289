#include "tests/support/simulated_device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/base/parallel.h"
#include "engine/cpu/worker.h"

enum { SEARCHERS = 3, NODES_PER_TURN = 32, TURNS_PER_POLL = 8, POLLS_PER_LAUNCH = 10 };
enum { POLLS_BEFORE_FAULT = 3 };

#define CARD_MEMORY (1024 * MEGABYTE)
#define DEFAULT_TT_BYTES (16 * MEGABYTE)
#define PREEMPTION_PER_POLL (50 * MILLISECOND)

typedef struct {
    Mailbox mailbox;
    Team team;
    PlyData plies[SEARCHERS][MAX_PLY];
    CachedSides cached_sides[SEARCHERS];
    Histories histories;
    Searcher searchers[SEARCHERS];
    TranspositionTable tt;
    TranspositionTable weight_memory; // any aligned mapping will do
    Network network;
    TeamShape shape;
    int polls_of_job, polls_of_launch;
    bool running, finished, failed;
} Device;

static uint32_t current_fault;
static DeviceCounters counters;

void simulate_fault(Fault fault) {
    release_word(&current_fault, fault);
}

DeviceCounters *device_counters(void) {
    return &counters;
}

static bool has_fault(Fault fault) {
    return acquire_word(&current_fault) == fault;
}

static void hang_while(Fault fault) {
    while (has_fault(fault))
        sleep_for(MILLISECOND);
}

static void set_running(Device *device, bool running) {
    shared_add32(&counters.running_launches, (uint32_t)(running - device->running));
    device->running = running;
}

static bool mark_failed(Device *device, Problem *problem) {
    device->failed = true;
    return fail(problem, "an illegal memory access was encountered");
}

static bool count_cards(int *devices, Problem *problem) {
    if (has_fault(FAULT_NO_DRIVER))
        return fail(problem, "no driver is installed");
    if (has_fault(FAULT_OLD_DRIVER))
        return fail(problem, "the driver is too old");
    *devices = SIMULATED_CARDS;
    return true;
}

static void close_device(void *handle) {
    Device *device = handle;
    set_running(device, false);
    tt_destroy(&device->tt);
    tt_destroy(&device->weight_memory);
    free(device);
    shared_add32(&counters.open_devices, UINT32_MAX);
}

static bool set_up(Device *device, const DeviceConfig *config, Problem *problem) {
    int cards = 0;
    if (!count_cards(&cards, problem))
        return false;
    if (config->ordinal >= cards)
        return fail(problem, "there is no such card");
    if (has_fault(FAULT_NO_MEMORY))
        return fail(problem, "it has too little free memory");
    size_t wanted = config->tt_bytes ? config->tt_bytes : DEFAULT_TT_BYTES;
    size_t bytes = has_fault(FAULT_SHORT_MEMORY) ? wanted / 2 : wanted;
    size_t weight_bytes = network_weight_bytes(config->network);
    if (!tt_create(&device->tt, bytes < CARD_MEMORY ? bytes : CARD_MEMORY, problem) ||
        !tt_create(&device->weight_memory, weight_bytes, problem))
        return false;
    device->network = config->network;
    device->network.weights =
        memcpy(device->weight_memory.entries, config->network.weights, weight_bytes);
    device->shape = config->shape;
    device->team.entries_in = device->team.entries_out = RING_START;
    return true;
}

static void *open_device(const DeviceConfig *config, DeviceInfo *info, Problem *problem) {
    Device *device = aligned_alloc(_Alignof(Device), sizeof *device);
    if (!device) {
        fail(problem, "there is not enough host memory");
        return NULL;
    }
    memset(device, 0, sizeof *device);
    shared_add32(&counters.open_devices, 1);
    hang_while(FAULT_OPEN_HANGS);
    if (!set_up(device, config, problem)) {
        close_device(device);
        return NULL;
    }
    snprintf(info->name, sizeof info->name, "simulated card");
    info->tt_bytes = tt_bytes(&device->tt);
    info->warps = SEARCHERS + 1;
    info->mailbox = &device->mailbox;
    return device;
}

static void start_searcher(Device *device, int id) {
    Searcher *searcher = &device->searchers[id];
    Team *team = &device->team;
    searcher_init(searcher, device->network, device->tt, &device->histories, &team->root,
                  device->plies[id], &device->cached_sides[id], MAX_PLY - 1);
    searcher_join_team(searcher, id, device->shape.rules, team->busy, team->refutations);
    searcher_export_to(searcher, device->mailbox.to_host, &team->entries_out,
                       (int)device->mailbox.wanted_depth);
}

static bool begin_search(void *handle, const Job *job, bool forget, Problem *problem) {
    Device *device = handle;
    shared_add32(&counters.misuses, device->failed || device->running);
    if (has_fault(FAULT_IN_BEGIN))
        return mark_failed(device, problem);
    if (forget) {
        tt_clear_part(&device->tt, 0, 1);
        memset(&device->histories, 0, sizeof device->histories);
    }
    device->tt.age = (device->tt.age + 1) % TT_AGES;
    device->team.root.job = *job;
    memset(device->team.busy, 0, sizeof device->team.busy);
    memset(device->team.refutations, 0, sizeof device->team.refutations);
    team_start(&device->team);
    for (int id = 0; id < SEARCHERS; id++)
        start_searcher(device, id);
    device->polls_of_job = 0;
    device->finished = false;
    shared_store32(&counters.wanted_depth, device->mailbox.wanted_depth);
    shared_add32(&counters.jobs, 1);
    shared_add32(&counters.jobs_forgetting, forget);
    return true;
}

static bool launch_search(void *handle, Problem *problem) {
    Device *device = handle;
    shared_add32(&counters.misuses, device->failed || device->running);
    if (has_fault(FAULT_IN_LAUNCH))
        return mark_failed(device, problem);
    device->polls_of_launch = 0;
    set_running(device, true);
    return true;
}

static void note_finished_job(Device *device) {
    device->finished = true;
    for (int i = 0; i < 1 << BUSY_BITS; i++)
        if (device->team.busy[i] != 0)
            shared_add32(&counters.busy_leaks, 1);
    shared_add32(&counters.finished_jobs, 1);
}

static void run_searchers(Device *device) {
    const CpuCode *code = fastest_cpu_code();
    for (int turn = 0; turn < TURNS_PER_POLL && !device->finished; turn++) {
        bool unfinished = false;
        for (int id = 0; id < SEARCHERS; id++) {
            Searcher *searcher = &device->searchers[id];
            uint64_t nodes = searcher->nodes;
            unfinished |= code->advance(searcher, nodes + NODES_PER_TURN);
            team_count_nodes(&device->team, searcher, searcher->nodes - nodes);
        }
        if (!unfinished)
            note_finished_job(device);
    }
}

static bool returns_garbage(void) {
    uint32_t fault = acquire_word(&current_fault);
    return fault >= FIRST_GARBAGE_FAULT && fault <= LAST_GARBAGE_FAULT;
}

static void spoil_mailbox(Mailbox *mailbox) {
    Progress *progress = &mailbox->progress;
    if (has_fault(FAULT_ILLEGAL_MOVE))
        progress->lines[0].moves[0] = make_move(0, SQUARES - 2, PLAIN);
    if (has_fault(FAULT_WRONG_LINE_COUNT))
        progress->line_count = 4 * MAX_LINES;
    if (has_fault(FAULT_WILD_DEPTH))
        progress->depth = INT32_MAX;
    if (has_fault(FAULT_WILD_BOUND))
        progress->lines[0].bound = UINT8_MAX;
    if (has_fault(FAULT_SHARED_CARD))
        mailbox->preempted_microseconds += PREEMPTION_PER_POLL;
}

// Returns false when the host has said stop.
static bool run_team(Device *device) {
    Team *team = &device->team;
    uint32_t entries_in = team->entries_in, entries_out = team->entries_out;
    run_searchers(device);
    // A team that the host keeps overtaking has no update, and so would post nothing to spoil.
    if (returns_garbage())
        team->root.updates++;
    uint32_t depth = team->root.depth;
    bool wanted = io_warp_round(team, &device->mailbox, &device->tt);
    shared_add32(&counters.iterations_skipped, team->root.depth - depth);
    spoil_mailbox(&device->mailbox);
    shared_add32(&counters.entries_in, team->entries_in - entries_in);
    shared_add32(&counters.entries_out, team->entries_out - entries_out);
    return wanted;
}

static bool poll_search(void *handle, bool *running, Problem *problem) {
    Device *device = handle;
    shared_add32(&counters.misuses, device->failed);
    bool under_way = ++device->polls_of_job > POLLS_BEFORE_FAULT;
    if (under_way && has_fault(FAULT_IN_MID_SEARCH))
        return mark_failed(device, problem);
    if (under_way)
        hang_while(FAULT_BLOCKED_POLL);
    if (device->running && !(under_way && has_fault(FAULT_ENDLESS_LAUNCH)))
        set_running(device, run_team(device) && ++device->polls_of_launch < POLLS_PER_LAUNCH);
    *running = device->running;
    return true;
}

const DeviceDriver *simulated_driver(void) {
    static const DeviceDriver driver = {.count = count_cards,
                                        .open = open_device,
                                        .begin = begin_search,
                                        .launch = launch_search,
                                        .poll = poll_search,
                                        .close = close_device};
    return &driver;
}
