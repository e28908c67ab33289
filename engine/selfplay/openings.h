// Where games of self-play start: a few random moves after the start position or a given opening,
// or a random ending.
#pragma once

#include "engine/chess/game.h"

enum {
    START_RANDOM_PLIES = 8, // from the start position; or one more, as with those below
    MATCH_RANDOM_PLIES = 4, // longer random openings would decide too many games
    BOOK_RANDOM_PLIES = 2,
    ENDING_ODDS = 4,        // one game in so many starts from an ending
    BOOK_ODDS = 2,          // of the others, from a given opening
    SHUFFLED_GAME_ODDS = 8, // of the rest, from a shuffled back rank
    FEWEST_ENDING_PIECES = 3,
    MOST_ENDING_PIECES = 10,
    // Endings this small are all worth knowing, lopsided or not.
    BASIC_ENDING_PIECES = 4,
    LOPSIDED_OPENING_SCORE = 300,
    LOPSIDED_ENDING_SCORE = 700,
};

// Positions to start from.
typedef struct {
    const Board *boards;
    uint32_t count;
} OpeningBook;

typedef struct {
    Board board;
    int random_plies;
    int lopsided_score; // if the first search gives more, another opening is drawn; 0 for no limit
    bool is_ending;
} Opening;

INLINE Board start_board(uint64_t *random, bool shuffled) {
    uint32_t back_rank = ROOK | KNIGHT << 4 | BISHOP << 8 | QUEEN << 12 | KING << 16 |
                         BISHOP << 20 | KNIGHT << 24 | (uint32_t)ROOK << 28;
    for (int file = 7; shuffled && file > 0; file--) {
        int other = random_below(random, file + 1);
        uint32_t difference = (back_rank >> 4 * file ^ back_rank >> 4 * other) & 0xF;
        back_rank ^= difference << 4 * file | difference << 4 * other;
    }
    Board board = empty_board(WHITE);
    ROLLED
    for (int i = 0; i < 16; i++) {
        int side = i / 8, file = i % 8;
        put_piece(&board, side, (int)(back_rank >> 4 * file & 0xF), relative_square(side, file));
        put_piece(&board, side, PAWN, relative_square(side, 8 + file));
    }
    board.castling = shuffled ? 0 : castling_rights_of(type_pieces(&board, ROOK));
    return board;
}

INLINE void put_anywhere(Board *board, int side, int type, uint64_t *random) {
    Bitboard taken = occupied_squares(board) | (type == PAWN ? BACK_RANKS : 0);
    int square = 0;
    do
        square = random_below(random, SQUARES);
    while (has_square(taken, square));
    put_piece(board, side, type, square);
}

// The sides take turns, but for the last piece. Beyond the basic endings, half of all are pawns.
INLINE Board random_placement(uint64_t *random, int pieces) {
    const int kings = 2, types = QUEEN - PAWN + 1, extra_pawns = 3, last_piece_odds = 4;
    Board board = empty_board(random_below(random, 2));
    ROLLED
    for (int i = 0; i < pieces; i++) {
        int type =
            QUEEN - random_below(random, types + (pieces > BASIC_ENDING_PIECES) * extra_pawns);
        bool changes_side = i == pieces - 1 && random_below(random, last_piece_odds) == 0;
        put_anywhere(&board, i % 2 ^ changes_side, i < kings ? (int)KING : max_int(type, PAWN),
                     random);
    }
    return board;
}

INLINE bool attacks_enemy_king(const Board *board) {
    return attackers_of(board, king_square(board, !board->side), occupied_squares(board)) &
           side_pieces(board, board->side);
}

INLINE Opening random_ending(uint64_t *random) {
    int pieces =
        FEWEST_ENDING_PIECES + random_below(random, MOST_ENDING_PIECES - FEWEST_ENDING_PIECES + 1);
    Opening opening = {empty_board(WHITE), 0,
                       pieces > BASIC_ENDING_PIECES ? LOPSIDED_ENDING_SCORE : 0, true};
    do
        opening.board = random_placement(random, pieces);
    while (lanes_agree(attacks_enemy_king(&opening.board)));
    return opening;
}

// `kind_random` is the same for all of a game's attempts, so that those kinds of opening that are
// often lopsided keep their share.
INLINE Opening training_opening(OpeningBook book, uint64_t kind_random, uint64_t *random) {
    if (random_below(&kind_random, ENDING_ODDS) == 0)
        return random_ending(random);
    bool from_book = random_below(&kind_random, BOOK_ODDS) == 0 && book.count > 0;
    Opening opening = {
        from_book ? book.boards[random_below(random, (int)book.count)]
                  : start_board(random, random_below(&kind_random, SHUFFLED_GAME_ODDS) == 0),
        from_book ? BOOK_RANDOM_PLIES : START_RANDOM_PLIES, LOPSIDED_OPENING_SCORE, false};
    opening.random_plies += random_below(random, 2);
    return opening;
}

// A match takes a book's openings in turn from `first`, and varies them only once it has used them
// all.
INLINE Opening match_opening(OpeningBook book, uint32_t first, uint32_t pair, uint64_t *random) {
    Opening opening = {book.count > 0 ? book.boards[(first + pair) % book.count]
                                      : start_board(random, false),
                       book.count > 0 ? BOOK_RANDOM_PLIES : MATCH_RANDOM_PLIES, 0, false};
    opening.random_plies = pair < book.count ? 0 : opening.random_plies + random_below(random, 2);
    return opening;
}
