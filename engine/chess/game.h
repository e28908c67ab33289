// A position with as much of its past as the draw rules need.
#pragma once

#include "engine/chess/hash.h"
#include "engine/chess/movegen.h"

enum { GAME_MEMORY = 128 }; // a power of two above the reach of the fifty-move rule

typedef struct {
    Board board;
    int ply;                    // since the start of the game, as the move number tells it
    int known;                  // how many earlier positions can still be repeated
    uint64_t keys[GAME_MEMORY]; // a ring, indexed by ply
} Game;

INLINE void game_start(Game *game, const Board *board, int ply) {
    game->board = *board;
    game->ply = ply;
    game->known = 0;
}

// The key of the position `plies` ago, for plies from 1 to game->known.
INLINE uint64_t game_earlier_key(const Game *game, int plies) {
    return game->keys[(game->ply - plies) & (GAME_MEMORY - 1)];
}

INLINE void game_play(Game *game, Move move) {
    game->keys[game->ply++ & (GAME_MEMORY - 1)] = board_key(&game->board);
    game->board = board_after(&game->board, move);
    game->known = min_int(min_int(game->known + 1, game->board.halfmoves), FIFTY_MOVE_PLIES);
}

// How often the current position stood on the board before.
INLINE int game_repetitions(const Game *game) {
    uint64_t key = board_key(&game->board);
    uint32_t count = 0;
    FOR_LANES (i, game->known / 2)
        count += game_earlier_key(game, 2 * i + 2) == key;
    return (int)lanes_sum(count);
}

// Threefold repetition, fifty moves or insufficient material. Mate goes before all three.
INLINE bool game_is_drawn(const Game *game) {
    return game->board.halfmoves >= FIFTY_MOVE_PLIES || is_insufficient_material(&game->board) ||
           game_repetitions(game) >= 2;
}
