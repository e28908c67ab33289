// The unit of input and output: a game, or one line of an EPD file, with what was found.
#pragma once

#include "engine/analysis/analyst.h"
#include "engine/chess/pgn/pgn.h"

typedef struct {
    bool is_mate;
    int value; // centipawns, or moves to mate: 0 if mated already; negative for the worse side
} ShownScore;

typedef struct {
    ShownScore evaluation; // for the side to move
    int length;
    Move moves[MAX_PLY];
} ScoredLine;

typedef struct {
    Board board;
    int item; // of the move played here
    bool is_found;
    int depth, line_count; // no lines if the game is over
    uint64_t nodes;
    ScoredLine *lines;
    bool is_exact;           // the tablebases have it, or its mate is proven
    bool is_book_move;       // the move played here
    bool has_own_evaluation; // from an earlier run, in a game that is resumed

    // The second pass's. Losses are the played move's, in points of winning chances.
    int strength; // of the search that the lines are from; 0 for the first pass
    double first_loss, loss;
    double doubt; // how much it may lose, for all that is known
} Position;

// Each may be empty.
typedef struct {
    char *eco, *opening, *variation;
} OpeningName;

typedef struct Record Record;

struct Record {
    PgnGame game;     // for an EPD line, one with no moves whose tags describe it
    char *operations; // of an EPD line; null for a game
    bool is_test;     // the line has bm, am or dm
    bool is_unread;   // a game that cannot be analysed: no positions, only pgn_unread_text()
    bool is_utf8;     // whatever --encoding says, as it was converted from UTF-16
    bool is_weighed;  // the second pass has begun on it
    bool is_reviewed; // its positions' `loss` counts, and not the difference of their scores
    const OpeningName *opening; // or null
    int position_count;
    Position *positions;  // of the main line, with the last
    int first_new;        // the positions before it are an earlier run's
    int found_end;        // those from it on are not searched yet
    uint64_t input_bytes; // since the record before
    size_t memory;        // once all is found
    Record *next;
};

// Lays out the positions of the record's game, for `lines` lines each. False if memory is short.
bool record_lay_out(Record *record, int lines);
// Gives the record another edition of its game, and `game` the old one. False if memory is short.
bool record_exchange_game(Record *record, PgnGame *game, int lines);
void record_destroy(Record *record);

// Keeps the lines with their scores as users see them. False if memory is short.
bool position_take_result(Position *position, const AnalysisResult *result, const WinModel *model);

void position_forget(Position *position);

static inline bool is_finished(const Record *record) {
    return record->found_end == record->position_count;
}

static inline bool has_played_move(const Record *record, int index) {
    return index < record->game.plies;
}

// NO_MOVE if the game is over.
static inline Move best_move(const Position *position) {
    return position->line_count > 0 ? position->lines[0].moves[0] : NO_MOVE;
}

// For the side to move.
ShownScore evaluation_of(const Position *position);

// A number that is higher for a better score, and is the centipawns where there is no mate.
int score_order(ShownScore score);
// For the side that has moved, before its move, from the score of the side that is to answer.
ShownScore score_before_move(ShownScore after);

Game game_with_history(const Record *record, int index);

// Without its history: enough to write a FEN.
static inline Game game_at(const Record *record, int index) {
    return (Game){.board = record->positions[index].board, .ply = record->game.first_ply + index};
}
