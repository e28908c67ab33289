#include "engine/eval/win_model.h"

#include <math.h>

enum { CERTAIN = 1000, BARE_KINGS = 2 };

static double by_piece_count(const Board *board, int few, int many) {
    return few +
           (double)(many - few) * (piece_count(board) - BARE_KINGS) / (MAX_PIECES - BARE_KINGS);
}

int normalised_centipawns(const WinModel *model, const Board *board, int score) {
    return (int)lround(100.0 * score /
                       by_piece_count(board, model->midpoint_few, model->midpoint_many));
}

static int win_rate(const WinModel *model, const Board *board, int score) {
    double midpoint = by_piece_count(board, model->midpoint_few, model->midpoint_many);
    double spread = by_piece_count(board, model->spread_few, model->spread_many);
    return (int)lround(CERTAIN / (1 + exp((midpoint - score) / spread)));
}

Chances chances_of(const WinModel *model, const Board *board, int score) {
    int win = win_rate(model, board, score), loss = win_rate(model, board, -score);
    return (Chances){win, CERTAIN - win - loss, loss};
}
