#include "tools/team_model/model.h"

#include <stdlib.h>
#include <string.h>

#include "engine/control/best_result.h"
#include "engine/cpu/worker.h"
#include "engine/search/search.h"

enum { TT_MEGABYTES = 64, HOST_TT_MEGABYTES = 8, SEEN_BITS = 22 };
enum { FROM_HOST, FROM_TEAM };

// Costs are in a warp's instructions, roughly as Nsight Compute counts them on an H200.
enum { NODE_COST = 2500, TICK = 1500, POLL_COST = 250 };
enum { QUIET_LIST_COST = 800, TT_MOVE_ONLY_COST = 500, SPREAD_PICK_COST = 300 };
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
                                 [STEP_SUBMIT_PROGRESS] = 500,
                                 [STEP_SUBMIT_RESULT] = 500,
                                 [STEP_FINISHED] = TICK};

typedef struct {
    PlyData plies[MAX_PLY];
    CachedSides cached_sides;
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
    TranspositionTable tt;
    Mailbox mailbox;
    uint32_t written, read; // positions in the two rings
    uint32_t offered_updates;
    BestResult best_result;
} Host;

struct Model {
    Host host;
    Team team;
    Histories histories;
    uint64_t seen[1 << SEEN_BITS];
    Work work[DEPTH_BANDS];
    NetworkFile network;
    TranspositionTable tt;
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
        tt_create(&model->tt, TT_MEGABYTES * MEGABYTE, problem) &&
        tt_create(&model->host.tt, HOST_TT_MEGABYTES * MEGABYTE, problem))
        return model;
    model_destroy(model);
    return NULL;
}

void model_destroy(Model *model) {
    network_release(&model->network);
    tt_destroy(&model->tt);
    tt_destroy(&model->host.tt);
    free(model->members);
    free(model);
}

void model_forget(Model *model) {
    clear_tt_and_histories(&model->tt, &model->histories);
    clear_tt_and_histories(&model->host.tt, &model->host.histories);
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
    if (in_team(searcher) && searcher->nodes % TEAM_POLL_INTERVAL == 0) {
        member->clock += POLL_COST;
        step = poll_team(searcher);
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
            return STEP_SUBMIT_RESULT;
        searcher->ply--;
        return step_resume(searcher, frame - 1);
    case STEP_PICK: return step_pick(searcher, frame);
    case STEP_PLAY: return step_play(searcher, frame);
    case STEP_DESCEND: return step_descend(searcher, frame);
    case STEP_FINISHED: return STEP_FINISHED;
    default: return step_submit(searcher, searcher->step);
    }
}

static int cost_of(int step, int next, const Frame *frame) {
    if (step == STEP_GENERATE && next == STEP_PLAY)
        return TT_MOVE_ONLY_COST;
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

static Searcher *start_member(const Model *model, Member *member, TranspositionTable tt,
                              Histories *histories, Root *root) {
    Searcher *searcher = memset(&member->searcher, 0, SEARCHER_BYTES(0));
    searcher_init(searcher, model->network.network, tt, histories, root, member->plies,
                  &member->cached_sides, MAX_PLY - 1);
    member->clock = member->kept = 0;
    return searcher;
}

static void init_member(Model *model, int id) {
    const ModelPlan *plan = &model->plan;
    Team *team = &model->team;
    Searcher *searcher =
        start_member(model, &model->members[id], model->tt, &model->histories, &team->root);
    if (plan->searchers > 1)
        searcher_join_team(searcher, id, plan->rules, team->busy, team->refutations);
    if (plan->host_speed)
        searcher_export_to(searcher, model->host.mailbox.to_host, &team->entries_out,
                           max_int(plan->share_depth - plan->shallow_plies, 1));
}

static void begin_host(Model *model, const Game *game) {
    Host *host = &model->host;
    memset(&host->mailbox, 0, sizeof host->mailbox);
    host->written = host->read = model->team.entries_in = model->team.entries_out = RING_START;
    host->offered_updates = 0;
    host->tt.age = model->tt.age;
    Searcher *searcher =
        start_member(model, &host->member, host->tt, &host->histories, &host->root);
    searcher_export_to(searcher, host->mailbox.to_device, &host->written, model->plan.share_depth);
    solo_start(searcher, game, MAX_DEPTH, 1);
    best_result_start(&host->best_result, &host->root.job);
}

static void begin(Model *model, const Game *game) {
    memset(&model->team, 0, sizeof model->team);
    memset(model->work, 0, sizeof model->work);
    model->tt.age = (model->tt.age + 1) % TT_AGES;
    for (int id = 0; id < model->plan.searchers; id++)
        init_member(model, id);
    solo_start(&model->members[0].searcher, game, MAX_DEPTH, 1);
    if (model->plan.searchers > 1)
        team_start(&model->team);
    if (model->plan.host_speed)
        begin_host(model, game);
}

// What the IO warp and the link's thread do between them. The bus takes no time.
static void sync_with_host(Model *model) {
    Host *host = &model->host;
    Mailbox *mailbox = &host->mailbox;
    mailbox->latest_iteration = model->plan.catches_up ? host->best_result.latest_iteration : 0;
    io_warp_round(&model->team, mailbox, &model->tt);
    if (mailbox->taken != mailbox->published)
        best_result_offer(&host->best_result, &mailbox->progress, FROM_TEAM);
    mailbox->taken = mailbox->published;
    for (WordPair sealed; ring_read(mailbox->to_host, host->read, &sealed); host->read++)
        tt_import_sparing(&host->tt, sealed, model->plan.share_depth);
}

static void run_host(Model *model, uint64_t now) {
    Host *host = &model->host;
    run_until(model, &host->member, now * (uint64_t)model->plan.host_speed);
    if (host->offered_updates != host->root.updates) {
        Progress progress;
        copy_progress(&progress, &host->root);
        best_result_offer(&host->best_result, &progress, FROM_HOST);
    }
    host->offered_updates = host->root.updates;
    sync_with_host(model);
}

static int finished_depth(const Model *model) {
    return model->plan.host_speed ? model->host.best_result.deepest : (int)model->team.root.depth;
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
    Outcome outcome = {.line = model->plan.host_speed ? model->host.best_result.best.lines[0]
                                                      : model->team.root.slots[0].line,
                       .depth = finished_depth(model),
                       .time = now / NODE_COST};
    memcpy(outcome.work, model->work, sizeof outcome.work);
    for (int band = 0; band < DEPTH_BANDS; band++)
        outcome.nodes += outcome.work[band].entered;
    return outcome;
}
