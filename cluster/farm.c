#include "cluster/farm.h"

#include "cluster/memory.h"

// A rank holds more tasks than it has seats, so that it need not wait for the next.
enum { TASKS_PER_SEAT = 3, CAPACITY_PER_SEAT = 4, MIN_CAPACITY = 1024 };
enum { UNDEALT = -1, ANSWERED = -2 }; // in place of a task's rank
enum { COUNT_SPLIT_PLIES = 2 };

#define OPEN_PATIENCE (60 * SECOND)
#define WORK_INTERVAL (20 * MILLISECOND)
#define IDLE_PATIENCE                                                                              \
    (2 * SILENCE_LIMIT) // after which a rank's tasks or findings must have been lost

typedef struct {
    int seats, tasks;
    Microseconds busy_at; // when it last got a task, or said that it has one
    FarmTask *deal;       // those being dealt to it
    size_t dealt, capacity;
} Hand;

struct Farm {
    Analyst analyst; // first, so that an analyst is its farm
    Cluster *cluster;
    int perft_depth;
    uint64_t asked, next_to_deal;

    Monitor monitor; // guards the rest
    uint32_t serial;
    uint64_t collected;
    size_t finding_size;
    FarmTask *tasks; // these three are rings
    int *holders;
    uint8_t *findings;
    Hand hands[MAX_RANKS];
    bool has_news;
};

Farm *farm_create(Cluster *cluster) {
    Farm *farm = must_allocate(sizeof *farm);
    farm->cluster = cluster;
    monitor_init(&farm->monitor);
    return farm;
}

void farm_destroy(Farm *farm) {
    for (int rank = 0; rank < MAX_RANKS; rank++)
        free(farm->hands[rank].deal);
    free(farm->tasks);
    free(farm->holders);
    free(farm->findings);
    monitor_destroy(&farm->monitor);
    free(farm);
}

static size_t slot_of(const Farm *farm, uint64_t number) {
    return number % (size_t)farm->analyst.capacity;
}

// A task that was dealt twice may be answered twice.
void farm_take(Farm *farm, const Message *message) {
    const uint64_t *number = body_of(message);
    monitor_enter(&farm->monitor);
    int *holder = message->serial == farm->serial && *number >= farm->collected
                      ? &farm->holders[slot_of(farm, *number)]
                      : NULL;
    if (holder && *holder != ANSWERED) {
        memcpy(farm->findings + slot_of(farm, *number) * farm->finding_size, number + 1,
               message->size - sizeof *number);
        if (*holder != UNDEALT)
            farm->hands[*holder].tasks--;
        *holder = ANSWERED;
        farm->has_news = true;
        monitor_notify(&farm->monitor);
    }
    monitor_leave(&farm->monitor);
}

// ---- Dealing, inside the monitor

static void take_back_tasks(Farm *farm, int rank) {
    for (uint64_t number = farm->collected; number < farm->asked; number++)
        if (farm->holders[slot_of(farm, number)] == rank)
            farm->holders[slot_of(farm, number)] = UNDEALT;
    farm->hands[rank].tasks = 0;
    farm->next_to_deal = farm->collected;
}

static void review_hands(Farm *farm) {
    const Cluster *cluster = farm->cluster;
    Microseconds now = time_now();
    farm->analyst.seats = 0;
    for (int rank = 0; rank < cluster->roster.ranks; rank++) {
        Hand *hand = &farm->hands[rank];
        Beat beat = roll_beat_of(cluster->roll, rank);
        bool works = beat.obeyed == farm->serial && !post_is_lost(cluster->post, rank);
        hand->seats = works ? beat.seats : 0;
        hand->busy_at = beat.is_idle ? hand->busy_at : now;
        if (hand->tasks > 0 && (hand->seats == 0 || now - hand->busy_at > IDLE_PATIENCE))
            take_back_tasks(farm, rank);
        farm->analyst.seats += hand->seats;
    }
}

// The rank with the fewest tasks for its seats, or NO_RANK if all have enough.
static int emptiest_hand(const Farm *farm) {
    int emptiest = NO_RANK;
    double least = TASKS_PER_SEAT;
    for (int rank = 0; rank < farm->cluster->roster.ranks; rank++) {
        const Hand *hand = &farm->hands[rank];
        if (hand->tasks + 0.5 < least * hand->seats) {
            least = (hand->tasks + 0.5) / hand->seats;
            emptiest = rank;
        }
    }
    return emptiest;
}

static void deal(Farm *farm, bool asked_all) {
    for (int rank; farm->next_to_deal < farm->asked; farm->next_to_deal++) {
        size_t slot = slot_of(farm, farm->next_to_deal);
        if (farm->next_to_deal < farm->collected || farm->holders[slot] != UNDEALT)
            continue;
        if ((rank = emptiest_hand(farm)) == NO_RANK)
            break;
        Hand *hand = &farm->hands[rank];
        hand->deal = must_reserve(hand->deal, &hand->capacity, hand->dealt + 1, sizeof(FarmTask));
        hand->deal[hand->dealt++] = farm->tasks[slot];
        hand->tasks++;
        farm->holders[slot] = rank;
    }
    for (int rank = 0; rank < farm->cluster->roster.ranks; rank++) {
        Hand *hand = &farm->hands[rank];
        if (hand->dealt == 0)
            continue;
        hand->deal[hand->dealt - 1].is_last = asked_all && farm->next_to_deal == farm->asked;
        post_send(farm->cluster->post, rank, MESSAGE_TASKS, farm->serial, hand->deal,
                  hand->dealt * sizeof(FarmTask));
        hand->dealt = 0;
        hand->busy_at = time_now();
    }
}

// ---- The analyst

static void ask(Analyst *analyst, const Question *question) {
    Farm *farm = (Farm *)analyst;
    size_t slot = slot_of(farm, farm->asked);
    monitor_enter(&farm->monitor);
    farm->tasks[slot] = (FarmTask){farm->asked++, farm->perft_depth, .question = *question};
    farm->holders[slot] = UNDEALT;
    monitor_leave(&farm->monitor);
}

static void print_notices(const Farm *farm) {
    for (Problem notice; roll_take_notice(farm->cluster->roll, &notice);)
        fprintf(stderr, "%s\n", notice.text);
}

static bool work(Analyst *analyst, bool asked_all, Problem *problem) {
    Farm *farm = (Farm *)analyst;
    print_notices(farm);
    monitor_enter(&farm->monitor);
    review_hands(farm);
    deal(farm, asked_all);
    if (!farm->has_news)
        monitor_wait_until(&farm->monitor, time_now() + WORK_INTERVAL);
    farm->has_news = false;
    monitor_leave(&farm->monitor);
    return analyst->seats > 0 || fail(problem, "no rank is left to do the work");
}

static const Finding *collect(Analyst *analyst) {
    Farm *farm = (Farm *)analyst;
    size_t slot = slot_of(farm, farm->collected);
    monitor_enter(&farm->monitor);
    bool is_ready = farm->collected < farm->asked && farm->holders[slot] == ANSWERED;
    farm->collected += is_ready;
    monitor_leave(&farm->monitor);
    return is_ready ? (const Finding *)(farm->findings + slot * farm->finding_size) : NULL;
}

// The ranks stop when the leader quits.
static void close_analyst(Analyst *analyst) {
    print_notices((Farm *)analyst);
}

static bool all_can_work(const Farm *farm, Problem *problem) {
    const Cluster *cluster = farm->cluster;
    for (int rank = 0; rank < cluster->roster.ranks; rank++) {
        Beat beat = roll_beat_of(cluster->roll, rank);
        if (beat.obeyed == cluster->orders.serial && beat.seats == 0)
            return fail(problem, "rank %d on %s cannot work", rank, cluster->roster.hosts[rank]);
    }
    return true;
}

Analyst *farm_open(Farm *farm, int activity, const Settings *settings, Problem *problem) {
    Cluster *cluster = farm->cluster;
    cluster->orders.activity = activity;
    roll_issue(cluster->roll, &cluster->orders, settings);
    roll_await_obedience(cluster->roll, OPEN_PATIENCE);
    print_notices(farm);
    if (!all_can_work(farm, problem))
        return NULL;
    monitor_enter(&farm->monitor);
    farm->serial = cluster->orders.serial;
    farm->analyst = (Analyst){.capacity = MIN_CAPACITY,
                              .ask = ask,
                              .work = work,
                              .collect = collect,
                              .close = close_analyst};
    review_hands(farm);
    farm->analyst.capacity += CAPACITY_PER_SEAT * farm->analyst.seats;
    size_t capacity = (size_t)farm->analyst.capacity;
    farm->finding_size = finding_bytes(cluster->orders.plan.lines);
    farm->tasks = must_allocate(capacity * sizeof *farm->tasks);
    farm->holders = must_allocate(capacity * sizeof *farm->holders);
    farm->findings = must_allocate(capacity * farm->finding_size);
    monitor_leave(&farm->monitor);
    return &farm->analyst;
}

// ---- Counting

// Adds up counts until no more than `open` are missing.
static bool gather_counts(Farm *farm, uint64_t open, uint64_t *leaves, Problem *problem) {
    while (farm->asked - farm->collected > open) {
        if (!work(&farm->analyst, false, problem))
            return false;
        for (const Finding *finding; (finding = collect(&farm->analyst));)
            *leaves += finding->nodes;
    }
    return true;
}

static bool ask_below(Farm *farm, const Board *board, int plies, uint64_t *leaves,
                      Problem *problem) {
    if (plies == 0) {
        ask(&farm->analyst, &(Question){.game.board = *board});
        return gather_counts(farm, (uint64_t)farm->analyst.capacity - 1, leaves, problem);
    }
    ListedMove moves[MAX_MOVES];
    for (int count = generate_all_moves(board, moves), i = 0; i < count; i++) {
        Board next = board_after(board, (Move)moves[i]);
        if (!ask_below(farm, &next, plies - 1, leaves, problem))
            return false;
    }
    return true;
}

bool farm_count(Farm *farm, const Board *board, int depth, uint64_t *leaves, Problem *problem) {
    const int least_task_depth = 3; // anything shallower is quicker than its message
    int plies = clamp_int(depth - least_task_depth, 0, COUNT_SPLIT_PLIES);
    farm->perft_depth = depth - plies;
    *leaves = 0;
    return ask_below(farm, board, plies, leaves, problem) &&
           gather_counts(farm, 0, leaves, problem);
}
