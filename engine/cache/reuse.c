#include "engine/cache/reuse.h"

#include <limits.h>
#include <string.h>

#include "engine/cache/mirror.h"

// The search stops trusting its TT this many plies before the fifty-move rule.
enum { FIFTY_MOVE_MARGIN = 10 };
// The evaluation fades with the fifty-move count, by 4% over this many plies.
enum { MAX_COUNT_DIFFERENCE = 10 };

bool is_history_independent(const Game *game) {
    for (int later = 1; later <= game->known; later++)
        for (int earlier = later + 2; earlier <= game->known; earlier += 2)
            if (game_earlier_key(game, earlier) == game_earlier_key(game, later))
                return false;
    return game_repetitions(game) == 0;
}

bool is_worth_keeping(const Game *game, int depth, const Line *lines, int line_count) {
    for (int i = 0; i < line_count; i++)
        if (is_tablebase_score(lines[i].score) || lines[i].bound == BOUND_NONE)
            return false;
    return depth > 0 && line_count > 0 && is_history_independent(game);
}

// The plies that the scores rest on. A mate that came from the TT may lie beyond all that were
// searched.
static int reach_of(const StoredAnalysis *analysis) {
    int reach = analysis->depth;
    for (int i = 0; i < analysis->line_count; i++) {
        const Line *line = &analysis->lines[i];
        reach = max_int(reach, line->selective_depth);
        if (is_mate(line->score))
            reach = max_int(reach, SCORE_MATE - abs_int(line->score));
    }
    return reach;
}

bool fifty_moves_agree(const StoredAnalysis *analysis, const Board *board) {
    int stored = analysis->board.halfmoves, asked = board->halfmoves;
    return stored == asked ||
           (abs_int(stored - asked) <= MAX_COUNT_DIFFERENCE &&
            max_int(stored, asked) + reach_of(analysis) < FIFTY_MOVE_PLIES - FIFTY_MOVE_MARGIN);
}

bool mates_hold(const StoredAnalysis *analysis, const Board *board) {
    for (const Line *line = analysis->lines; line < analysis->lines + analysis->line_count; line++)
        if (!is_mate(line->score) || line->bound != BOUND_EXACT ||
            board->halfmoves + SCORE_MATE - abs_int(line->score) > FIFTY_MOVE_PLIES)
            return false;
    return true;
}

bool is_tainted(const DrawTaint *taint, const Board *board) {
    return board->halfmoves < taint->below_count && type_pieces(board, PAWN) == taint->pawns &&
           piece_count(board) == taint->pieces;
}

void note_taint(DrawTaint *taint, const Game *game, const Line *best) {
    const Board *board = &game->board;
    int reach = min_int(best->depth, best->selective_depth); // a short mate has any depth
    if (!is_history_independent(game))
        *taint = (DrawTaint){type_pieces(board, PAWN), piece_count(board), INT_MAX};
    else if (board->halfmoves + reach >= FIFTY_MOVE_PLIES - FIFTY_MOVE_MARGIN &&
             !is_tainted(taint, board))
        *taint = (DrawTaint){type_pieces(board, PAWN), piece_count(board), board->halfmoves};
}

static bool is_same_position(const Board *stored, const Board *board) {
    Board turned = board_for_side(stored, board->side);
    return memcmp(turned.planes, board->planes, sizeof turned.planes) == 0 &&
           turned.castling == board->castling && turned.passant == board->passant;
}

void copy_analysis(AnalysisCopy *held, const StoredAnalysis *analysis, int side) {
    held->analysis = *analysis;
    held->analysis.board = board_for_side(&analysis->board, side);
    held->analysis.lines = held->lines;
    held->analysis.tree = (Bytes){0};
    for (int i = 0; i < analysis->line_count; i++) {
        Line *line = &held->lines[i];
        *line = analysis->lines[i];
        for (int ply = 0; ply < line->length; ply++)
            line->moves[ply] = move_mirrored_if(analysis->board.side != side, line->moves[ply]);
    }
}

typedef struct {
    Cache *cache;
    const Board *board;
    uint32_t network;
    int lines;
    AnalysisCopy *found;
    bool wants_mates;
    uint64_t comparison;
    int64_t id;
} Lookup;

static int preference(const Lookup *lookup, int lines, int depth) {
    return (lines >= lookup->lines ? MAX_DEPTH : 0) + clamp_int(depth, 0, MAX_DEPTH);
}

static bool consider_row(void *context, const Row *row) {
    Lookup *lookup = context;
    const StoredAnalysis *best = &lookup->found->analysis;
    if ((row->network != lookup->network && !lookup->wants_mates) ||
        (lookup->id && preference(lookup, row->lines, row->depth) <=
                           preference(lookup, best->line_count, best->depth)))
        return true;
    StoredAnalysis analysis;
    Line lines[MAX_LINES];
    if (!unpack_analysis(row, &analysis, lines))
        return cache_report_damage(lookup->cache);
    if (is_same_position(&analysis.board, lookup->board) &&
        (lookup->wants_mates ? mates_hold : fifty_moves_agree)(&analysis, lookup->board)) {
        copy_analysis(lookup->found, &analysis, lookup->board->side);
        lookup->id = row->id;
    }
    return true;
}

static int64_t find_between_counts(Lookup *lookup, const Game *game, int least, int most) {
    bool read = is_history_independent(game);
    for (int band = count_band(least); read && band <= count_band(most); band++)
        read = cache_read(lookup->cache, ANALYSIS_HEADS_WITH_KEY,
                          (int64_t)(analysis_key(&game->board, band) + lookup->comparison),
                          consider_row, lookup);
    return read ? lookup->id : 0;
}

static int64_t find_near_count(Lookup *lookup, const Game *game) {
    int count = game->board.halfmoves;
    return find_between_counts(lookup, game, max_int(count - MAX_COUNT_DIFFERENCE, 0),
                               count + MAX_COUNT_DIFFERENCE);
}

int64_t find_analysis(Cache *cache, const Game *game, uint32_t network, int lines,
                      AnalysisCopy *found) {
    return find_near_count(&(Lookup){cache, &game->board, network, lines, found}, game);
}

int64_t find_mates(Cache *cache, const Game *game, uint32_t network, int lines,
                   AnalysisCopy *found) {
    Lookup lookup = {cache, &game->board, network, lines, found, .wants_mates = true};
    return find_between_counts(&lookup, game, 0, FIFTY_MOVE_PLIES);
}

// The budget is part of it, so that a second review gets at each step just what the first had.
static uint64_t comparison_of(const AnalysisTask *task, const AnalysisPlan *plan) {
    if (task->compared == NO_MOVE)
        return 0;
    return frozen_mix(frozen_mix(0, plan->nodes),
                      move_mirrored_if(task->game.board.side == BLACK, task->compared));
}

bool cache_find(Cache *cache, const AnalysisTask *task, uint32_t network, const AnalysisPlan *plan,
                AnalysisResult *result) {
    const Game *game = &task->game;
    AnalysisCopy held;
    const StoredAnalysis *analysis = &held.analysis;
    int lines = min_int(plan->lines, count_moves(&game->board));
    Lookup lookup = {cache, &game->board, network,
                     lines, &held,        .comparison = comparison_of(task, plan)};
    if (!find_near_count(&lookup, game) || analysis->line_count < lines ||
        (analysis->depth < plan->depth && analysis->nodes < plan->nodes))
        return false;
    result->nodes = analysis->nodes;
    result->depth = analysis->depth;
    result->line_count = lines;
    memcpy(result->lines, analysis->lines, (size_t)lines * sizeof(Line));
    return true;
}

bool cache_keep(Cache *cache, const AnalysisTask *task, uint32_t network, const AnalysisPlan *plan,
                const AnalysisResult *result) {
    const Game *game = &task->game;
    if (!is_worth_keeping(game, result->depth, result->lines, result->line_count))
        return !cache_failure(cache);
    StoredAnalysis analysis = {
        game->board,   game->ply,          network,       result->depth,
        result->nodes, result->line_count, result->lines, .comparison = comparison_of(task, plan)};
    return cache_submit(cache, pack_analysis(&analysis), COMMAND_TIMEOUT);
}
