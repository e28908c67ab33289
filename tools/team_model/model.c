#include "tools/team_model/model.h"

#include <stdlib.h>
#include <string.h>

#include "engine/search/scoreboard.h"
#include "engine/search/search.h"
#include "engine/search/worker.h"

enum { TABLE_MEGABYTES = 64, HOST_TABLE_MEGABYTES = 8, SEEN_BITS = 22 };
enum { FROM_HOST, FROM_TEAM };

// Costs are in a warp's instructions, roughly as Nsight Compute counts them on an H200.
enum { NODE_COST = 2500, TICK = 1500, LOOK_COST = 250 };
enum { QUIET_LIST_COST = 800, HINT_ONLY_COST = 500, SPREAD_PICK_COST = 300 };
static const int STEP_COSTS[] = {[STEP_BEGIN_ATTEMPT] = 600,
                                 [STEP_ENTER] = 550,
                                 [STEP_NEXT_PHASE] = 50,
                                 [STEP_GENERATE] = 1200,
                                 [STEP_END_LOOP] = 150,
                                 [STEP_STORE] = 300,
                                 [STEP_RETURN] = 130,
                                 [STEP_PICK] = 250,
                                 [STEP_PLAY] = 350,
                                 [STEP_DESCEND] = 50,
                                 [STEP_REPORT_PROGRESS] = 500,
                                 [STEP_REPORT_RESULT] = 500,
                                 [STEP_FINISHED] = TICK};

typedef struct {
    PlyData plies[MAX_PLY];
    Searcher searcher;
    uint64_t clock;
    uint64_t kept;                   // its nodes that it has not abandoned
    uint64_t kept_at_entry[MAX_PLY]; // of each frame
} Member;

// The host's thread, and its end of the link.
typedef struct {
    Member member;
    Root root;
    Histories histories;
    Table table;
    Mailbox mailbox;
    uint32_t written, read; // positions in the two rings
    uint32_t offered_news;
    Scoreboard scoreboard;
} Host;

struct Model {
    Host host;
    Team team;
    Histories histories;
    uint64_t seen[1 << SEEN_BITS];
    Work work[DEPTH_BANDS];
    NetworkFile network;
    Table table;
    ModelPlan plan;
    Member *members;
};

Model *model_create(const ModelPlan *plan, Problem *problem) {
    Model *model = aligned_alloc(_Alignof(Model), sizeof *model);
    Member *members = aligned_alloc(_Alignof(Member), (size_t)plan->searchers * sizeof *members);
    if (!model || !members) {
        free(model);
        free(members);
        fail(problem, "there is not enough memory");
        return NULL;
    }
    memset(model, 0, sizeof *model);
    model->members = members;
    model->plan = *plan;
    if (network_load(&model->network, "", problem) &&
        table_create(&model->table, TABLE_MEGABYTES * MEGABYTE, problem) &&
        table_create(&model->host.table, HOST_TABLE_MEGABYTES * MEGABYTE, problem))
        return model;
    model_destroy(model);
    return NULL;
}

void model_destroy(Model *model) {
    network_release(&model->network);
    table_destroy(&model->table);
    table_destroy(&model->host.table);
    free(model->members);
    free(model);
}

void model_forget(Model *model) {
    forget_all(&model->table, &model->histories);
    forget_all(&model->host.table, &model->host.histories);
}

static Work *work_at(Model *model, const Frame *frame) {
    int band = frame->node_depth > 0 ? 1 + highest_bit32((uint32_t)frame->node_depth) : 0;
    return &model->work[min_int(band, DEPTH_BANDS - 1)];
}

static void count_entry(Model *model, Member *member, const Frame *frame) {
    uint64_t key = frame->key + (uint64_t)frame->node_depth * HASH_ROOT_5;
    uint64_t *seen = &model->seen[key >> (64 - SEEN_BITS)];
    work_at(model, frame)->entered++;
    work_at(model, frame)->repeated += *seen == key;
    *seen = key;
    member->kept_at_entry[member->searcher.ply] = member->kept++;
}

static int enter_or_unwind(Model *model, Member *member) {
    Searcher *searcher = &member->searcher;
    int step = STEP_ENTER, ply = searcher->ply;
    if (in_team(searcher) && searcher->nodes % TEAM_LOOK_INTERVAL == 0) {
        member->clock += LOOK_COST;
        step = look_at_team(searcher);
    }
    if (step == STEP_ENTER) {
        count_entry(model, member, top_frame(searcher));
        return step_enter(searcher, top_frame(searcher));
    }
    int left = step == STEP_RETURN ? searcher->ply : 0;
    if (left < ply) {
        work_at(model, &searcher->frames[left])->abandoned +=
            member->kept - member->kept_at_entry[left];
        member->kept = member->kept_at_entry[left];
    }
    return step;
}

static int next_step(Model *model, Member *member) {
    Searcher *searcher = &member->searcher;
    Frame *frame = top_frame(searcher);
    switch (searcher->step) {
    case STEP_BEGIN_ATTEMPT: return step_begin_attempt(searcher);
    case STEP_ENTER: return enter_or_unwind(model, member);
    case STEP_NEXT_PHASE: return step_next_phase(searcher, frame);
    case STEP_GENERATE: return step_generate(searcher, frame);
    case STEP_END_LOOP: return step_end_loop(searcher, frame);
    case STEP_STORE: return step_store(searcher, frame);
    case STEP_RETURN:
        if (searcher->ply == 0)
            return STEP_REPORT_RESULT;
        searcher->ply--;
        return step_resume(searcher, frame - 1);
    case STEP_PICK: return step_pick(searcher, frame);
    case STEP_PLAY: return step_play(searcher, frame);
    case STEP_DESCEND: return step_descend(searcher, frame);
    case STEP_FINISHED: return STEP_FINISHED;
    default: return step_report(searcher, searcher->step);
    }
}

static int cost_of(int step, int next, const Frame *frame) {
    if (step == STEP_GENERATE && next == STEP_PLAY)
        return HINT_ONLY_COST;
    return STEP_COSTS[step] +
           (step == STEP_GENERATE && lists_quiet_moves(frame) ? QUIET_LIST_COST : 0) +
           (step == STEP_PICK && frame->spread ? SPREAD_PICK_COST : 0);
}

static void run_until(Model *model, Member *member, uint64_t now) {
    Searcher *searcher = &member->searcher;
    while (member->clock < now) {
        int step = searcher->step;
        searcher->step = next_step(model, member);
        member->clock += (uint64_t)cost_of(step, searcher->step, top_frame(searcher));
    }
}

static Searcher *start_member(const Model *model, Member *member) {
    Searcher *searcher = memset(&member->searcher, 0, SEARCHER_BYTES(0));
    searcher->network = model->network.network;
    searcher->plies = member->plies;
    searcher->ply_limit = MAX_PLY - 1;
    searcher_start(searcher);
    member->clock = member->kept = 0;
    return searcher;
}

static void enlist(Model *model, int id) {
    const ModelPlan *plan = &model->plan;
    Searcher *searcher = start_member(model, &model->members[id]);
    searcher->table = model->table;
    searcher->histories = &model->histories;
    searcher->root = &model->team.root;
    searcher->busy = plan->searchers > 1 ? model->team.busy : NULL;
    searcher->bulletin = model->team.bulletin;
    searcher->rules = plan->rules;
    searcher->outbox = (RingWriter){model->host.mailbox.to_host, &model->team.entries_out};
    searcher->export_depth =
        plan->host_speed ? max_int(plan->exchange_depth - plan->shallow_plies, 1) : NO_EXPORT;
    searcher->id = id;
}

static void begin_host(Model *model, const Game *game) {
    Host *host = &model->host;
    memset(&host->mailbox, 0, sizeof host->mailbox);
    host->written = host->read = model->team.entries_in = model->team.entries_out = RING_START;
    host->offered_news = 0;
    host->table.age = model->table.age;
    Searcher *searcher = start_member(model, &host->member);
    searcher->table = host->table;
    searcher->histories = &host->histories;
    searcher->root = &host->root;
    searcher->outbox = (RingWriter){host->mailbox.to_device, &host->written};
    searcher->export_depth = model->plan.exchange_depth;
    solo_start(searcher, game, MAX_DEPTH, 1);
    scoreboard_start(&host->scoreboard, &host->root.job);
}

static void begin(Model *model, const Game *game) {
    memset(&model->team, 0, sizeof model->team);
    memset(model->work, 0, sizeof model->work);
    model->table.age = (model->table.age + 1) % TABLE_AGES;
    for (int id = 0; id < model->plan.searchers; id++)
        enlist(model, id);
    solo_start(&model->members[0].searcher, game, MAX_DEPTH, 1);
    if (model->plan.searchers > 1)
        team_start(&model->team);
    if (model->plan.host_speed)
        begin_host(model, game);
}

// What the courier and the link's thread do between them. The bus takes no time.
static void exchange(Model *model) {
    Host *host = &model->host;
    Mailbox *mailbox = &host->mailbox;
    mailbox->milestone = model->plan.catches_up ? host->scoreboard.milestone : 0;
    courier_round(&model->team, mailbox, &model->table);
    if (mailbox->taken != mailbox->posted)
        scoreboard_offer(&host->scoreboard, &mailbox->progress, FROM_TEAM);
    mailbox->taken = mailbox->posted;
    for (WordPair sealed; ring_read(mailbox->to_host, host->read, &sealed); host->read++)
        table_import_sparing(&host->table, sealed, model->plan.exchange_depth);
}

static void run_host(Model *model, uint64_t now) {
    Host *host = &model->host;
    run_until(model, &host->member, now * (uint64_t)model->plan.host_speed);
    if (host->offered_news != host->root.news) {
        Progress progress;
        copy_progress(&progress, &host->root);
        scoreboard_offer(&host->scoreboard, &progress, FROM_HOST);
    }
    host->offered_news = host->root.news;
    exchange(model);
}

static int finished_depth(const Model *model) {
    return model->plan.host_speed ? model->host.scoreboard.deepest : (int)model->team.root.depth;
}

Outcome model_search(Model *model, const Game *game, int depth, uint64_t time) {
    uint64_t now = 0;
    begin(model, game);
    if (depth < MAX_DEPTH) // a match has no use for the count of repeats, and no time for this
        memset(model->seen, 0, sizeof model->seen);
    while (finished_depth(model) < depth && (now / NODE_COST < time || !finished_depth(model))) {
        now += TICK;
        for (int id = 0; id < model->plan.searchers; id++)
            run_until(model, &model->members[id], now);
        if (model->plan.host_speed)
            run_host(model, now);
    }
    Outcome outcome = {.line = model->plan.host_speed ? model->host.scoreboard.best.lines[0]
                                                      : model->team.root.slots[0].line,
                       .depth = finished_depth(model),
                       .time = now / NODE_COST};
    memcpy(outcome.work, model->work, sizeof outcome.work);
    for (int band = 0; band < DEPTH_BANDS; band++)
        outcome.nodes += outcome.work[band].entered;
    return outcome;
}
