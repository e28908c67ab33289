#include "cluster/split.h"

#include "cluster/ledger.h"
#include "cluster/memory.h"
#include "engine/search/scoreboard.h"

// Shallower nodes are over before the other ranks could hear who is in them.
enum { SPLIT_DEPTH = 7, EXPORT_DEPTH = 4, STRIPES = 4 };
enum { MAX_MARKS = 22 };

// All ranks hear of all, so in a large cluster each speaks less often.
#define WHEREABOUTS_INTERVAL_PER_RANK ((Microseconds)20)
#define WHEREABOUTS_REPEAT (10 * MILLISECOND) // for the node count, if nothing else has changed
#define URGENT_COST ((Microseconds)200)       // of an attempt whose verdict others are waiting for

typedef struct {
    uint64_t nodes, tablebase_hits;
    uint32_t sequence; // from 1
    struct {
        int16_t index; // of the root move
        uint16_t mark_count;
        uint16_t marks[MAX_MARKS]; // the busy counters of the moves that the first thread is in
    } path;
} Whereabouts;

struct Split {
    Post *post;
    int rank, ranks;
    uint32_t busy[1 << BUSY_BITS];
    uint64_t bulletin[1 << BULLETIN_BITS];

    // The engine reads these two after a consultation.
    Job job;
    Progress standing;

    Monitor monitor; // guards the rest
    uint32_t serial;
    Ledger ledger;
    bool has_begun, has_news;
    Attempt attempt; // in hand
    Microseconds attempt_began;
    Subcube subcubes[MAX_MOVES];
    int planned_depth, planned_ranks; // for which the subcubes were worked out
    Whereabouts whereabouts[MAX_RANKS], told;
    Microseconds told_at;
    uint64_t others_nodes, others_tablebase_hits;
};

Split *split_create(Post *post, int rank, int ranks, Allies *allies) {
    Split *split = must_allocate(sizeof *split);
    split->post = post;
    split->rank = rank;
    split->ranks = ranks;
    monitor_init(&split->monitor);
    allies->busy = split->busy;
    allies->bulletin = split->bulletin;
    allies->rules = (TeamRules)SMALL_TEAM_RULES;
    allies->rules.split_depth = SPLIT_DEPTH;
    allies->rules.stripes = STRIPES;
    allies->first_id = rank;
    allies->export_depth = EXPORT_DEPTH;
    return split;
}

void split_destroy(Split *split) {
    monitor_destroy(&split->monitor);
    free(split);
}

void split_forget(Split *split) {
    memset(split->bulletin, 0, sizeof split->bulletin);
}

// ---- The other ranks

static void count_marks(Split *split, const Whereabouts *whereabouts, int change) {
    for (int i = 0; i < whereabouts->path.mark_count; i++)
        shared_add32(&split->busy[whereabouts->path.marks[i]], (uint32_t)change);
}

static void withdraw(Split *split, int rank) {
    Whereabouts *whereabouts = &split->whereabouts[rank];
    if (rank != split->rank) // this rank's threads count for themselves
        count_marks(split, whereabouts, -1);
    whereabouts->path.mark_count = 0;
    whereabouts->path.index = NO_INDEX;
}

void split_begin(Split *split, uint32_t serial, const Job *job) {
    monitor_enter(&split->monitor);
    if (serial <= split->serial) { // orders may be repeated, or overtaken
        monitor_leave(&split->monitor);
        return;
    }
    split->serial = serial;
    ledger_start(&split->ledger, job);
    split->has_begun = false;
    split->has_news = true;
    split->attempt.index = NO_INDEX;
    split->planned_depth = 0;
    split->others_nodes = split->others_tablebase_hits = 0;
    for (int rank = 0; rank < split->ranks; rank++) {
        withdraw(split, rank);
        split->whereabouts[rank] = (Whereabouts){.path.index = NO_INDEX};
    }
    monitor_leave(&split->monitor);
}

static void take_whereabouts(Split *split, int rank, const Whereabouts *fresh) {
    Whereabouts *held = &split->whereabouts[rank];
    if (fresh->sequence <= held->sequence)
        return;
    split->others_nodes += fresh->nodes - held->nodes;
    split->others_tablebase_hits += fresh->tablebase_hits - held->tablebase_hits;
    count_marks(split, fresh, 1);
    count_marks(split, held, -1);
    *held = *fresh;
}

void split_take(Split *split, const Message *message) {
    monitor_enter(&split->monitor);
    if (message->serial == split->serial && message->kind == MESSAGE_VERDICT)
        split->has_news |= ledger_enter(&split->ledger, body_of(message));
    else if (message->serial == split->serial)
        take_whereabouts(split, message->origin, body_of(message));
    monitor_leave(&split->monitor);
}

void split_round(Split *split) {
    Microseconds now = time_now();
    monitor_enter(&split->monitor);
    for (int rank = 0; rank < split->ranks; rank++)
        if (post_is_lost(split->post, rank))
            withdraw(split, rank);
    Whereabouts *mine = &split->whereabouts[split->rank];
    bool moved = memcmp(&mine->path, &split->told.path, sizeof mine->path) != 0;
    Microseconds interval = split->ranks * WHEREABOUTS_INTERVAL_PER_RANK;
    if (now - split->told_at >= interval + (moved ? 0 : WHEREABOUTS_REPEAT)) {
        mine->sequence++;
        split->told = *mine;
        split->told_at = now;
        post_send(split->post, EVERYONE, MESSAGE_WHEREABOUTS, split->serial, mine, sizeof *mine);
    }
    monitor_leave(&split->monitor);
}

// ---- This rank, inside the monitor

typedef struct {
    int loads[MAX_MOVES];
    int ranks, position; // leaving out the lost
} Census;

static Census take_census(const Split *split) {
    Census census = {0};
    for (int rank = 0; rank < split->ranks; rank++) {
        int index = split->whereabouts[rank].path.index;
        if (rank == split->rank)
            census.position = census.ranks;
        else if (index != NO_INDEX)
            census.loads[index]++;
        census.ranks += !post_is_lost(split->post, rank);
    }
    return census;
}

static void give_verdict(Split *split, const Line *line) {
    const Attempt *attempt = &split->attempt;
    const Verdict *earlier = &split->ledger.verdicts[attempt->index];
    Microseconds spent = time_now() - split->attempt_began;
    Verdict verdict = {.cost = (uint64_t)(spent * (1 + take_census(split).loads[attempt->index])) +
                               (earlier->line.depth == line->depth ? earlier->cost : 0),
                       .index = (uint16_t)attempt->index,
                       .attempt = (uint16_t)attempt->attempt,
                       .line = *line};
    split->has_news = true;
    split->attempt.attempt = 0; // so that whatever is needed next differs from it
    if (!ledger_enter(&split->ledger, &verdict))
        return;
    post_send(split->post, EVERYONE, MESSAGE_VERDICT, split->serial, &verdict, sizeof verdict);
    if (spent >= URGENT_COST && split->ranks > 1)
        post_hurry(split->post);
}

static Attempt choose_attempt(Split *split) {
    const Ledger *ledger = &split->ledger;
    Census census = take_census(split);
    if (split->planned_depth != ledger->finished.depth || split->planned_ranks != census.ranks) {
        ledger_subcubes(ledger, census.ranks, split->subcubes);
        split->planned_depth = ledger->finished.depth;
        split->planned_ranks = census.ranks;
    }
    return ledger_choose(ledger, split->subcubes, census.position, census.loads);
}

// A rank stays with its move until the iteration has no more need of it. Returns the job, if it is
// a new one.
static const Job *follow_ledger(Split *split) {
    const Attempt *old = &split->attempt;
    Attempt next = old->index == NO_INDEX ? *old : ledger_attempt(&split->ledger, old->index);
    if (next.index == NO_INDEX || next.window.depth != old->window.depth)
        next = choose_attempt(split);
    bool is_same = next.index == old->index && next.attempt == old->attempt &&
                   next.window.word == old->window.word;
    split->attempt = next;
    if (is_same || next.index == NO_INDEX)
        return NULL;
    split->attempt_began = time_now();
    ledger_write_job(&split->ledger, &next, &split->job);
    return &split->job;
}

static void note_whereabouts(Split *split, const Situation *situation, bool is_new_job) {
    const Searcher *searcher = situation->searcher;
    Whereabouts *mine = &split->whereabouts[split->rank];
    *mine = (Whereabouts){situation->nodes, situation->tablebase_hits, mine->sequence,
                          .path.index = (int16_t)split->attempt.index};
    for (int ply = 0; !is_new_job && ply < searcher->ply && mine->path.mark_count < MAX_MARKS;
         ply++)
        if (searcher->frames[ply].busy_index)
            mine->path.marks[mine->path.mark_count++] = searcher->frames[ply].busy_index;
}

static void advise_unsplit(Split *split, const Progress *result, Advice *advice) {
    int depth = min_int(split->ledger.job.depth_limit, UNSPLIT_DEPTH);
    if (!split->has_begun) {
        split->job = split->ledger.job;
        split->job.depth_limit = depth;
        split->has_begun = true;
        advice->job = &split->job;
    } else if (result && result->depth >= depth) {
        ledger_open(&split->ledger, result);
        split->has_news = true;
    } else {
        advice->standing = result;
    }
}

static void advise(Split *split, const Situation *situation, Advice *advice) {
    const Ledger *ledger = &split->ledger;
    if (ledger->finished.depth == 0)
        advise_unsplit(split, situation->result, advice);
    else if (situation->result && split->attempt.index != NO_INDEX)
        give_verdict(split, situation->result->lines);
    if (ledger->finished.depth > 0 && split->has_news) {
        split->has_news = false;
        advice->job = follow_ledger(split);
        ledger_standing(ledger, &split->standing);
        advice->standing =
            ledger->finished.depth > ledger->job.skipped_depth ? &split->standing : NULL;
    }
    const Attempt *attempt = &split->attempt;
    advice->rests = ledger->finished.depth > 0 && attempt->index == NO_INDEX;
    if (attempt->index != NO_INDEX)
        advice->root_move =
            (uint32_t)(attempt->place + 1) << 16 | ledger->job.moves[attempt->index];
    advice->nodes = split->others_nodes;
    advice->tablebase_hits = split->others_tablebase_hits;
    note_whereabouts(split, situation, advice->job != NULL);
}

Advice split_consult(Split *split, uint32_t serial, const Situation *situation) {
    Advice advice = {.rests = true};
    monitor_enter(&split->monitor);
    if (serial == split->serial)
        advise(split, situation, &advice);
    monitor_leave(&split->monitor);
    return advice;
}
