#include "engine/device/link.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/memory.h"

#define POLL_INTERVAL ((Microseconds)100)
#define HANG_TIME (2 * SECOND)    // a hundred times the length of a launch
#define SILENCE_TIME (2 * SECOND) // of a call to the driver, which should not block
#define SILENCE_STEP (200 * MILLISECOND)
#define CLOSE_TIMEOUT (1 * SECOND)
#define SHARED_CARD_EVIDENCE (100 * MILLISECOND)

enum { IMPORT_CHUNK = 32, MAX_ENTRIES_PER_SYNC = 4096 };

struct Link {
    const DeviceDriver *driver;
    Thread thread;
    DeviceConfig config;
    int16_t *weights; // the link's own copy: opening may outlive the engine's

    // The link's thread alone uses these.
    void *device;
    DeviceInfo info;
    uint32_t from_device, to_device, next_verdict; // ring positions
    Microseconds preempted;
    Job job;
    Progress progress;

    Monitor monitor; // guards the rest, and is never held during a call to the driver
    LinkStatus status;
    LinkedSearch search;
    uint32_t from_host;     // position in search.outgoing
    unsigned search_number; // odd while a search runs
    Microseconds silence;   // how long the thread has been seen to stay in one call to the driver
    Microseconds
        watchdog_checked_at; // when `silence` was last brought up to date; 0 while the device rests
    bool forget, closing, ended, abandoned, has_notice;
    Problem notice;
};

static void mark_failed(Link *link, const char *cause) {
    if (link->status.state == LINK_FAILED)
        return;
    bool was_open = link->status.state == LINK_READY;
    link->status.state = LINK_FAILED;
    fail(&link->notice, "GPU %d %s: %s", link->config.ordinal,
         was_open ? "has failed and is no longer used" : "is not used", cause);
    link->has_notice = true;
    monitor_notify(&link->monitor);
}

static void reset_watchdog(Link *link) {
    link->watchdog_checked_at = time_now();
    link->silence = 0;
}

// Asks for a chunk's buckets before using any, since each is a cache miss.
static void import_from_device(Link *link) {
    WordPair chunk[IMPORT_CHUNK];
    int deep = link->config.shape.share_depth;
    for (int total = 0, count = IMPORT_CHUNK; count == IMPORT_CHUNK && total < MAX_ENTRIES_PER_SYNC;
         total += count) {
        for (count = 0; count < IMPORT_CHUNK &&
                        ring_read(link->info.mailbox->to_host, link->from_device, &chunk[count]);
             link->from_device++)
            prefetch(tt_bucket(&link->search.tt, sealed_key(chunk[count++])));
        for (int i = 0; i < count; i++) {
            TtEntry entry = unpack_entry(chunk[i].second);
            tt_import_sparing(&link->search.tt, chunk[i], deep);
            if (link->search.relay && entry.depth >= deep)
                ring_write(link->search.outgoing, sealed_key(chunk[i]), entry);
        }
    }
}

// With no problem they are dropped.
static void take_verdicts(Link *link, const MateProblem *problem) {
    WordPair sealed;
    for (int i = 0; i < RING_SLOTS * TT_AGES &&
                    ring_read(link->info.mailbox->verdicts, link->next_verdict, &sealed);
         i++, link->next_verdict++)
        if (problem)
            import_verdict(problem, sealed);
}

static void export_to_device(Link *link) {
    RingWriter inbox = {link->info.mailbox->to_device, &link->to_device};
    WordPair sealed;
    for (int i = 0; i < MAX_ENTRIES_PER_SYNC &&
                    ring_read(link->search.outgoing.slots, link->from_host, &sealed);
         i++, link->from_host++)
        ring_write(inbox, sealed_key(sealed), unpack_entry(sealed.second));
}

static bool is_job_move(const Job *job, Move move) {
    for (int i = 0; i < job->move_count; i++)
        if (job->moves[i] == move)
            return true;
    return false;
}

static bool line_is_valid(const Job *job, const Line *line) {
    if (line->length < 1 || line->length > MAX_PLY || abs_int(line->score) > SCORE_MATE ||
        line->depth > job->depth_limit || line->bound > BOUND_EXACT ||
        !is_job_move(job, line->moves[0]))
        return false;
    Board board = job->game.board;
    for (int i = 0; i < line->length; i++) {
        if (!move_is_legal(&board, line->moves[i]))
            return false;
        board = board_after(&board, line->moves[i]);
    }
    return true;
}

bool copy_checked_progress(Progress *copy, const Progress *published, const Job *job) {
    memcpy(copy, published, offsetof(Progress, lines) + (size_t)job->line_count * sizeof(Line));
    shared_fence(); // or the compiler may check the original in place of the copy
    bool valid =
        copy->line_count == job->line_count && copy->depth >= 0 && copy->depth <= job->depth_limit;
    for (int i = 0; valid && i < job->line_count; i++)
        valid = line_is_valid(job, &copy->lines[i]);
    return valid;
}

static bool take_progress(Link *link) {
    Mailbox *mailbox = link->info.mailbox;
    uint32_t number = acquire_word(&mailbox->published);
    if (number == mailbox->taken)
        return true;
    if (!copy_checked_progress(&link->progress, &mailbox->progress, &link->job))
        return false;
    release_word(&mailbox->taken, number);
    link->search.offer(link->search.context, &link->progress, link->search.source);
    return true;
}

static void sync_with_device(Link *link) {
    Mailbox *mailbox = link->info.mailbox;
    uint64_t nodes = shared_load64(&mailbox->nodes);
    if (nodes != link->status.nodes)
        link->status.last_active_at = time_now();
    link->status.nodes = nodes;
    link->status.hashfull = (int)shared_load32(&mailbox->hashfull);
    uint32_t root_move = shared_load32(&mailbox->root_move);
    link->status.root_move = is_job_move(&link->job, (Move)root_move) ? root_move : 0;
    if (!take_progress(link)) {
        mark_failed(link, "it returned an impossible result");
        return;
    }
    export_to_device(link);
    shared_store64(&mailbox->latest_iteration, shared_load64(link->search.latest_iteration));
    import_from_device(link);
    take_verdicts(link, link->search.mate_problem);
}

// Returns whether this search still wants the device.
static bool sync_if_wanted(Link *link, unsigned search_number) {
    monitor_enter(&link->monitor);
    reset_watchdog(link);
    bool wanted = link->search_number == search_number && link->status.state == LINK_READY;
    if (wanted) {
        sync_with_device(link);
        monitor_wait_until(&link->monitor, time_now() + POLL_INTERVAL);
    }
    monitor_leave(&link->monitor);
    return wanted;
}

// Launches again and again until the search has ended and the device is at rest.
static bool supervise_search(Link *link, unsigned search_number, Problem *problem) {
    Microseconds launched_at = 0;
    for (bool running = false, wanted = true; running || wanted;) {
        if (!running) {
            if (!link->driver->launch(link->device, problem))
                return false;
            launched_at = time_now();
        }
        wanted = sync_if_wanted(link, search_number);
        if (!wanted) {
            release_word(&link->info.mailbox->stop, 1);
            sleep_for(POLL_INTERVAL);
        }
        // Taken before the poll, so that a pause of this process is not blamed on the device.
        Microseconds waited = time_now() - launched_at;
        if (!link->driver->poll(link->device, &running, problem))
            return false;
        if (running && waited > HANG_TIME)
            return fail(problem, "a kernel did not end within %d s", (int)(HANG_TIME / SECOND));
    }
    return true;
}

static void note_preemption(Link *link) {
    bool told = link->preempted >= SHARED_CARD_EVIDENCE;
    link->preempted += (Microseconds)shared_load64(&link->info.mailbox->preempted_microseconds);
    if (!told && link->preempted >= SHARED_CARD_EVIDENCE) {
        fail(&link->notice, "GPU %d is shared with another process, so it searches more slowly",
             link->config.ordinal);
        link->has_notice = true;
    }
}

// Called inside the monitor, which it leaves while the device works.
static void run_search(Link *link) {
    Mailbox *mailbox = link->info.mailbox;
    unsigned search_number = link->search_number;
    bool forget = link->forget;
    link->forget = false;
    link->job = *link->search.job;
    // The device is at rest.
    mailbox->nodes = mailbox->preempted_microseconds = mailbox->latest_iteration = 0;
    mailbox->stop = mailbox->hashfull = mailbox->root_move = 0;
    mailbox->taken = mailbox->published;
    mailbox->mate_moves = (uint32_t)link->search.mate_moves;
    take_verdicts(link, NULL); // those of an earlier problem may not hold in this one
    mailbox->wanted_depth = (uint32_t)max_int(
        link->config.shape.share_depth - (link->search.host_searches ? SHALLOW_PLIES : 0), 1);
    reset_watchdog(link);
    monitor_leave(&link->monitor);

    Problem problem;
    bool worked = link->driver->begin(link->device, &link->job, forget, &problem) &&
                  supervise_search(link, search_number, &problem);
    release_word(&mailbox->stop, 1);

    monitor_enter(&link->monitor);
    link->watchdog_checked_at = 0;
    if (worked)
        note_preemption(link);
    else
        mark_failed(link, problem.text);
}

static void open_device(Link *link) {
    Problem problem;
    link->device = link->driver->open(&link->config, &link->info, &problem);
    monitor_enter(&link->monitor);
    if (!link->device) {
        mark_failed(link, problem.text);
    } else if (link->status.state == LINK_OPENING) {
        link->status.state = LINK_READY;
        link->status.last_active_at = time_now();
        fail(&link->notice, "GPU %d: %s, %d warps, a table of %zu MB%s", link->config.ordinal,
             link->info.name, link->info.warps, link->info.tt_bytes / MEGABYTE,
             link->info.tt_bytes < link->config.tt_bytes ? " (all that its free memory allows)"
                                                         : "");
        link->has_notice = true;
    }
    monitor_notify(&link->monitor);
    monitor_leave(&link->monitor);
}

static void free_link(Link *link) {
    monitor_destroy(&link->monitor);
    unmap(link->weights, network_weight_bytes(link->config.network));
    free(link);
}

static void *link_thread(void *argument) {
    Link *link = argument;
    open_device(link);
    monitor_enter(&link->monitor);
    while (!link->closing && link->status.state == LINK_READY) {
        if (link->search_number % 2 == 1)
            run_search(link);
        else
            monitor_wait(&link->monitor);
    }
    monitor_leave(&link->monitor);
    if (link->device)
        link->driver->close(link->device);

    monitor_enter(&link->monitor);
    link->ended = true;
    bool abandoned = link->abandoned;
    monitor_notify(&link->monitor);
    monitor_leave(&link->monitor);
    if (abandoned)
        free_link(link);
    return NULL;
}

Link *link_open(const DeviceDriver *driver, const DeviceConfig *config) {
    Link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    monitor_init(&link->monitor);
    size_t weight_bytes = network_weight_bytes(config->network);
    link->driver = driver;
    link->config = *config;
    link->config.network.weights = link->weights = map_zeroed(weight_bytes);
    link->from_device = link->to_device = link->next_verdict = RING_START;
    if (link->weights)
        memcpy(link->weights, config->network.weights, weight_bytes);
    if (!link->weights || !thread_start(&link->thread, link_thread, link, LIBRARY_STACK_BYTES)) {
        free_link(link);
        return NULL;
    }
    return link;
}

void link_close(Link *link) {
    Thread thread = link->thread;
    Microseconds deadline = time_now() + CLOSE_TIMEOUT;
    monitor_enter(&link->monitor);
    link->closing = true;
    monitor_notify(&link->monitor);
    while (!link->ended && monitor_wait_until(&link->monitor, deadline)) {
    }
    bool ended = link->ended;
    link->abandoned = !ended;
    monitor_leave(&link->monitor);
    if (ended) {
        thread_join(thread);
        free_link(link);
    } else {
        thread_detach(thread);
    }
}

void link_await_open(Link *link, Microseconds timeout) {
    Microseconds deadline = time_now() + timeout;
    monitor_enter(&link->monitor);
    while (link->status.state == LINK_OPENING && monitor_wait_until(&link->monitor, deadline)) {
    }
    if (link->status.state == LINK_OPENING)
        mark_failed(link, "its driver does not answer");
    monitor_leave(&link->monitor);
}

void link_forget(Link *link) {
    monitor_enter(&link->monitor);
    link->forget = true;
    monitor_leave(&link->monitor);
}

void link_begin_search(Link *link, const LinkedSearch *search) {
    monitor_enter(&link->monitor);
    link->search = *search;
    link->from_host = search->read_from;
    link->search_number++;
    link->status.nodes = link->status.root_move = 0;
    link->status.last_active_at = time_now();
    monitor_notify(&link->monitor);
    monitor_leave(&link->monitor);
}

void link_end_search(Link *link) {
    monitor_enter(&link->monitor);
    link->search_number++;
    monitor_notify(&link->monitor);
    monitor_leave(&link->monitor);
}

// A thread that is stuck in the driver cannot say so itself. Long gaps between two looks count only
// in part, so that a pause of this process is not blamed on the device.
static void check_watchdog(Link *link) {
    if (!link->watchdog_checked_at)
        return;
    Microseconds now = time_now(), gap = now - link->watchdog_checked_at;
    link->watchdog_checked_at = now;
    link->silence += min_time(gap, SILENCE_STEP);
    if (link->silence > SILENCE_TIME)
        mark_failed(link, "its driver does not answer");
}

LinkStatus link_status(Link *link) {
    monitor_enter(&link->monitor);
    check_watchdog(link);
    LinkStatus status = link->status;
    monitor_leave(&link->monitor);
    return status;
}

bool link_take_notice(Link *link, Problem *notice) {
    monitor_enter(&link->monitor);
    bool waiting = link->has_notice;
    if (waiting)
        *notice = link->notice;
    link->has_notice = false;
    monitor_leave(&link->monitor);
    return waiting;
}
