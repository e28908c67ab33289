#include "engine/search/report.h"

// A win that is certain but whose mate is not in sight shows as this, less its distance.
enum { CERTAIN_WIN_CENTIPAWNS = 20000, MAX_ESTIMATE_CENTIPAWNS = 15000 };

static const RankedMove *find_ranked(const RootRanking *ranking, const Line *line) {
    const RankedMove *ranked = ranking->moves;
    while (ranked->move != line->moves[0])
        ranked++;
    return ranked;
}

void apply_ranking(Progress *progress, const RootRanking *ranking) {
    for (int i = 0; i < progress->line_count; i++) {
        Line *line = &progress->lines[i];
        int outcome = find_ranked(ranking, line)->outcome;
        if (!is_mate(line->score) || line->score * outcome <= 0) {
            line->score = (int16_t)(outcome * SCORE_TABLEBASE_WIN);
            line->bound = BOUND_EXACT;
        }
        for (; line > progress->lines &&
               find_ranked(ranking, line)->rank > find_ranked(ranking, line - 1)->rank;
             line--)
            swap_lines(line, line - 1);
    }
}

static bool ends_in_its_mate(const Line *line, const Board *root) {
    Board board = *root;
    for (int i = 0; i < line->length; i++)
        board = board_after(&board, line->moves[i]);
    return line->length == SCORE_MATE - abs_int(line->score) && find_checks(&board).checkers &&
           count_moves(&board) == 0;
}

void describe_line(const Line *line, const Board *board, const WinModel *model,
                   LineReport *report) {
    int sign = line->score < 0 ? -1 : 1, size = abs_int(line->score);
    report->depth = line->depth;
    report->selective_depth = line->selective_depth;
    report->bound = line->bound;
    report->moves = line->moves;
    report->length = line->length;
    report->chances = chances_of(model, board, line->score);
    // A mate is claimed only with the line that shows it; a bound has none yet.
    report->is_mate = is_mate(line->score) && ends_in_its_mate(line, board);
    if (report->is_mate)
        report->score = sign * ((SCORE_MATE - size + 1) / 2);
    else if (is_decisive(line->score))
        report->score = sign * (CERTAIN_WIN_CENTIPAWNS - max_int(SCORE_TABLEBASE_WIN - size, 0));
    else
        report->score =
            sign * min_int(normalised_centipawns(model, board, size), MAX_ESTIMATE_CENTIPAWNS);
}

Move expected_reply(const Line *line, const Board *board, const Table *table) {
    if (line->length > 1)
        return line->moves[1];
    Board next = board_after(board, line->moves[0]);
    Move reply = table_entry(table, board_key(&next)).move;
    return is_legal(&next, find_checks(&next), find_threats(&next), reply) ? reply : NO_MOVE;
}

void extend_from_table(Line *line, const Board *root, const Table *table) {
    Board board = *root;
    for (int ply = 0; ply < line->depth; ply++) {
        if (ply == line->length) {
            Move move = table_entry(table, board_key(&board)).move;
            if (!is_legal(&board, find_checks(&board), find_threats(&board), move))
                return;
            line->moves[line->length++] = move;
        }
        board = board_after(&board, line->moves[ply]);
    }
}
