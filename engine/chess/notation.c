#include "engine/chess/notation.h"

static MoveText coordinates(int from, int to, int promoted) {
    const char promotion_letters[] = "\0\0nbrq";
    return (MoveText){{(char)('a' + file_of(from)), (char)('1' + rank_of(from)),
                       (char)('a' + file_of(to)), (char)('1' + rank_of(to)),
                       promotion_letters[promoted]}};
}

static bool is_usual_castling(Move move) {
    const int king_file = 4;
    return move_kind(move) == CASTLING && file_of(move_from(move)) == king_file &&
           has_square(FILE_A | FILE_H, move_to(move));
}

MoveText move_to_text(Move move, bool chess960) {
    if (move == NO_MOVE)
        return (MoveText){"0000"};
    int from = move_from(move), to = move_to(move);
    return coordinates(from,
                       !chess960 && is_usual_castling(move) ? castled_king_square(from, to) : to,
                       promoted_type(move));
}

Move move_from_text(const Board *board, Word word) {
    ListedMove list[MAX_MOVES];
    int count = generate_all_moves(board, list);
    for (int i = 0; i < count; i++) {
        Move move = (Move)list[i];
        if (word_is(word, move_to_text(move, true).text) ||
            word_is(word, move_to_text(move, false).text))
            return move;
    }
    return NO_MOVE;
}
