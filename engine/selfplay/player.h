// One searcher playing game after game, against itself or with two networks against each other.
// A game depends only on the seed and its number: a warp and a CPU thread play the same one.
#pragma once

#include "engine/search/solo.h"
#include "engine/selfplay/openings.h"
#include "engine/selfplay/record.h"
#include "engine/selfplay/schedule.h"

enum {
    SELFPLAY_PLY_LIMIT = 35, // short searches need few frames, and so more warps fit a processor
    MAX_SELFPLAY_PLIES = 400,
    PLAYED_OUT_ODDS = 8, // one in so many is not adjudicated, so that mating is learnt too
    RESIGN_SCORE = 1400,
    RESIGN_PLIES = 4,
    DRAW_SCORE = 12,
    DRAW_PLIES = 10,
    EARLIEST_DRAW_PLY = 70,
    // The last iteration starts within this share of the node budget and is finished, which spends
    // the budget on average and throws no work away.
    LAST_START_PERCENT = 53,
    HARD_LIMIT_BUDGETS = 8,
    // A scheduled game is played for its result alone, so it is adjudicated sooner.
    SCHEDULED_RESIGN_SCORE = 650,
    SCHEDULED_DRAW_SCORE = 24,
    MOVES_TO_REPAY = 4, // see move_budget()
};

typedef struct {
    Network networks[2]; // the second only in a match
    OpeningBook book;
    bool match;
    uint64_t seed;
    uint32_t nodes;    // a move
    uint32_t games;    // with a schedule, how many at a time
    Schedule schedule; // for a match
} SelfplayPlan;

// Of finished games. In a match the results are the first network's, otherwise White's.
typedef struct {
    uint64_t results[3], positions, moves, nodes;
    uint32_t games_started;
} SelfplayStats;

// Finished games' positions. It must have room for one more game from every player that shares it,
// beyond `enough`.
typedef struct {
    TrainingRecord *records;
    uint32_t count, enough;
} RecordBuffer;

enum { PLAYER_IDLE, PLAYER_THINKING, PLAYER_RETIRED };

// Uniform state. Whoever creates it sets the memory of one competitor, or of two for a match.
typedef struct {
    TranspositionTable tts[2];
    Histories *histories[2];
    ScheduledGame *scheduled; // or null
    int state, competitor;
    uint32_t game_number, discarded_openings; // of this game
    Game game;
    bool adjudicated;
    int lopsided_score, earliest_draw_ply;
    int lead_plies, level_plies; // how long one side has been winning (Black: negative), or neither
    uint32_t moves, record_count;
    uint64_t nodes;
    int64_t saved_nodes[2]; // of each competitor's budgets so far; negative if it has overspent
    TrainingRecord records[MAX_SELFPLAY_PLIES];
} Player;

// Enough for the few searches whose entries are still of use.
#define SELFPLAY_TT_BUCKETS(nodes)                                                                 \
    ((nodes) < 256 ? 1024U : (nodes) < 1U << 18 ? 4 * (nodes) : 1U << 20)

INLINE bool is_scheduled(const Player *player) {
    return TUNING_BUILD && player->scheduled;
}

INLINE void use_competitors_parameters(const Player *player) {
    if (is_scheduled(player))
        use_parameters(&player->scheduled->parameters[player->competitor]);
}

// Returns false if there is none, for now or for good.
INLINE bool take_next_game(Player *player, const SelfplayPlan *plan, SelfplayStats *stats) {
    bool has_game = false, retires = false;
    if (is_scheduled(player)) {
        player->game_number = player->scheduled->number;
        has_game = player->scheduled->state == GAME_SCHEDULED;
        retires = player->scheduled->state == NO_GAME_LEFT;
    } else {
        if (player->discarded_openings == 0)
            player->game_number =
                lanes_first(is_first_lane() ? shared_add32(&stats->games_started, 1) : 0);
        has_game = player->game_number < plan->games;
        retires = !has_game;
    }
    player->state = has_game ? PLAYER_THINKING : retires ? PLAYER_RETIRED : PLAYER_IDLE;
    return has_game;
}

INLINE uint64_t seed_of(const SelfplayPlan *plan, uint32_t number, uint32_t attempt) {
    return folded_product(plan->seed ^ HASH_ROOT_2,
                          ((uint64_t)attempt << 32 | number) ^ HASH_ROOT_3);
}

// The two games of a match's pair share their opening.
INLINE void start_game(Player *player, const SelfplayPlan *plan, const Searcher *searcher) {
    uint32_t number = player->game_number >> plan->match;
    uint64_t random = seed_of(plan, number, player->discarded_openings);
    Opening opening =
        plan->match ? match_opening(plan->book, (uint32_t)seed_of(plan, 0, 0) / 2, number, &random)
                    : training_opening(plan->book, seed_of(plan, number, UINT32_MAX), &random);
    game_start(&player->game, &opening.board, opening.board.side);
    int plies = player->game.ply + opening.random_plies;
    Job *job = &root_of(searcher)->job;
    for (int count = 1; count > 0 && player->game.ply < plies;) {
        count = job_list_moves(job, &player->game.board, plies_of(searcher)->moves);
        if (count > 0)
            game_play(&player->game, job->moves[random_below(&random, count)]);
    }
    player->adjudicated = plan->match || random_below(&random, PLAYED_OUT_ODDS) != 0;
    player->lopsided_score = opening.lopsided_score;
    player->earliest_draw_ply = opening.is_ending ? 0 : EARLIEST_DRAW_PLY;
    player->lead_plies = player->level_plies = 0;
    player->moves = player->record_count = 0;
    player->nodes = 0;
    player->saved_nodes[0] = player->saved_nodes[1] = 0;
    for (int competitor = 0; competitor <= (int)plan->match && player->discarded_openings == 0;
         competitor++)
        clear_tt_and_histories(&player->tts[competitor], player->histories[competitor]);
}

INLINE void finish_game(Player *player, const SelfplayPlan *plan, int white_result,
                        SelfplayStats *stats, RecordBuffer *buffer) {
    bool first_is_black = plan->match && player->game_number % 2 == 1;
    uint32_t at = 0, result = (uint32_t)(first_is_black ? RESULT_WIN - white_result : white_result);
    lanes_sync();
    if (is_first_lane()) {
        if (is_scheduled(player)) {
            player->scheduled->result = result;
            player->scheduled->state = GAME_PLAYED;
        }
        at = shared_add32(&buffer->count, player->record_count);
        shared_add64(&stats->results[result], 1);
        shared_add64(&stats->positions, player->record_count);
        shared_add64(&stats->moves, player->moves);
        shared_add64(&stats->nodes, player->nodes);
    }
    at = lanes_first(at);
    FOR_LANES (i, (int)player->record_count) {
        TrainingRecord record = player->records[i];
        record.result = (uint8_t)(record.side == WHITE ? white_result : RESULT_WIN - white_result);
        record.flags = i == (int)player->record_count - 1 ? RECORD_ENDS_GAME : 0;
        outside(buffer->records)[at + (uint32_t)i] = record;
    }
    lanes_sync();
}

enum { GAME_GOES_ON = RESULT_WIN + 1, GAME_DISCARDED };

// Returns White's result if the scores have settled the game.
INLINE int adjudicate(Player *player, int white_score) {
    int lead = player->lead_plies;
    int resign_score = is_scheduled(player) ? SCHEDULED_RESIGN_SCORE : RESIGN_SCORE;
    int draw_score = is_scheduled(player) ? SCHEDULED_DRAW_SCORE : DRAW_SCORE;
    player->lead_plies = white_score >= resign_score    ? max_int(lead, 0) + 1
                         : white_score <= -resign_score ? min_int(lead, 0) - 1
                                                        : 0;
    player->level_plies = abs_int(white_score) <= draw_score ? player->level_plies + 1 : 0;
    if (player->adjudicated && abs_int(player->lead_plies) >= RESIGN_PLIES)
        return player->lead_plies > 0 ? RESULT_WIN : RESULT_LOSS;
    bool level = player->level_plies >= DRAW_PLIES && player->game.ply >= player->earliest_draw_ply;
    return level || player->game.ply >= MAX_SELFPLAY_PLIES ? (int)RESULT_DRAW : (int)GAME_GOES_ON;
}

// Quiescence finds the captures that win material, so the network need not learn them. It does have
// to see a sacrifice coming. A search that the hard limit has cut off may have only a bound.
INLINE bool is_worth_learning(const Searcher *searcher) {
    const Frame *root = searcher->frames;
    Move move = solo_line(searcher)->moves[0];
    return !in_check(root) && solo_line(searcher)->bound == BOUND_EXACT &&
           !lanes_agree(is_noisy(&root->board, move) && see_ge(&root->board, move, 0));
}

INLINE int play_best_move(Player *player, const SelfplayPlan *plan, const Searcher *searcher) {
    const Board *board = &player->game.board;
    int score = solo_line(searcher)->score, white_score = board->side == WHITE ? score : -score;
    Move move = solo_line(searcher)->moves[0];
    if (player->moves == 0 && player->lopsided_score > 0 && abs_int(score) > player->lopsided_score)
        return GAME_DISCARDED;
    if (!plan->match && is_worth_learning(searcher))
        player->records[player->record_count++] = record_position(
            board, player->game.ply, clamp_int(score, -SCORE_MAX_EVAL, SCORE_MAX_EVAL));
    player->moves++;
    player->nodes += searcher->nodes;
    if (is_scheduled(player))
        player->saved_nodes[player->competitor] += (int64_t)plan->nodes - (int64_t)searcher->nodes;
    game_play(&player->game, move);
    return adjudicate(player, white_score);
}

// Starts the search for the next move, unless the rules have ended the game.
INLINE int start_thinking(Player *player, const SelfplayPlan *plan, Searcher *searcher) {
    const Board *board = &player->game.board;
    int competitor = plan->match ? (int)(player->game_number + board->side) % 2 : 0;
    player->competitor = competitor;
    use_competitors_parameters(player);
    player->tts[competitor].age = (player->tts[competitor].age + 1) % TT_AGES;
    searcher->tt = player->tts[competitor];
    searcher_use_histories(searcher, player->histories[competitor]);
    searcher->network = competitor == 0 ? plan->networks[0] : plan->networks[1];
    if (solo_start(searcher, &player->game, SELFPLAY_PLY_LIMIT, 1) == 0)
        return !find_checks(board).checkers ? RESULT_DRAW
               : board->side == WHITE       ? RESULT_LOSS
                                            : RESULT_WIN;
    return game_is_drawn(&player->game) ? (int)RESULT_DRAW : (int)GAME_GOES_ON;
}

INLINE uint64_t selfplay_node_limit(const SelfplayPlan *plan) {
    return (uint64_t)HARD_LIMIT_BUDGETS * plan->nodes;
}

// The last iteration is finished whatever it costs, so parameters that make it large would get
// nodes for free, and a tuner would favour them. In a scheduled game, the next moves pay for it.
INLINE int64_t move_budget(const Player *player, const SelfplayPlan *plan) {
    int64_t saved = is_scheduled(player) ? player->saved_nodes[player->competitor] : 0;
    return plan->nodes + saved / MOVES_TO_REPAY;
}

INLINE bool has_thought_enough(const Player *player, const SelfplayPlan *plan,
                               const Searcher *searcher) {
    if (searcher->step == STEP_FINISHED || is_out_of_nodes(searcher, selfplay_node_limit(plan)))
        return true;
    return searcher->step == STEP_BEGIN_ATTEMPT &&
           100 * (int64_t)searcher->nodes >= LAST_START_PERCENT * move_budget(player, plan) &&
           solo_line(searcher)->bound == BOUND_EXACT;
}

// Call between two turns of search_advance(), which must stop at selfplay_node_limit(). Returns
// false when the games have run out, or the host must first empty the buffer or schedule a game.
INLINE bool selfplay_continue(Player *player, const SelfplayPlan *plan, Searcher *searcher,
                              SelfplayStats *stats, RecordBuffer *buffer) {
    if (player->state == PLAYER_THINKING && !has_thought_enough(player, plan, searcher))
        return true;
    while (player->state != PLAYER_RETIRED &&
           lanes_first(shared_load32(&buffer->count)) < buffer->enough) {
        int result = GAME_GOES_ON;
        if (player->state == PLAYER_THINKING) {
            result = play_best_move(player, plan, searcher);
        } else {
            if (!take_next_game(player, plan, stats))
                return false;
            start_game(player, plan, searcher);
        }
        if (result == GAME_GOES_ON &&
            (result = start_thinking(player, plan, searcher)) == GAME_GOES_ON)
            return true;
        if (result != GAME_DISCARDED)
            finish_game(player, plan, result, stats, buffer);
        player->discarded_openings = result == GAME_DISCARDED ? player->discarded_openings + 1 : 0;
        player->state = PLAYER_IDLE;
    }
    return false;
}
