#include "engine/chess/san.h"

#include <ctype.h>

enum { ANY = -1, LONGEST_MOVE = 16 };

static const char TYPE_LETTERS[] = " PNBRQK";

// What a word says about its move.
typedef struct {
    int type, file, rank, to, promoted;
    enum { NO_WING, KING_SIDE, QUEEN_SIDE } wing;
} Pattern;

static char *write_origin(const Board *board, Move move, char *out) {
    ListedMove list[MAX_MOVES];
    int count = generate_all_moves(board, list), from = move_from(move);
    Bitboard rivals = 0;
    for (int i = 0; i < count; i++)
        if (move_to((Move)list[i]) == move_to(move))
            rivals |= square_bit(move_from((Move)list[i]));
    rivals &= type_pieces(board, type_at(board, from)) & ~square_bit(from);
    bool shares_file = rivals & FILE_A << file_of(from);
    bool shares_rank = rivals & RANK_1 << 8 * rank_of(from);
    if (rivals && (!shares_file || shares_rank))
        *out++ = (char)('a' + file_of(from));
    if (shares_file)
        *out++ = (char)('1' + rank_of(from));
    return out;
}

static char *write_step(const Board *board, Move move, char *out) {
    int type = type_at(board, move_from(move));
    bool captures = captured_type(board, move) != NO_PIECE;
    if (type != PAWN) {
        *out++ = TYPE_LETTERS[type];
        out = write_origin(board, move, out);
    } else if (captures) {
        *out++ = (char)('a' + file_of(move_from(move)));
    }
    if (captures)
        *out++ = 'x';
    *out++ = (char)('a' + file_of(move_to(move)));
    *out++ = (char)('1' + rank_of(move_to(move)));
    if (promoted_type(move)) {
        *out++ = '=';
        *out++ = TYPE_LETTERS[promoted_type(move)];
    }
    return out;
}

SanText san_of(const Board *board, Move move) {
    if (move == NO_MOVE)
        return (SanText){"--"};
    SanText san = {""};
    char *out = move_kind(move) == CASTLING
                    ? stpcpy(san.text, move_to(move) > move_from(move) ? "O-O" : "O-O-O")
                    : write_step(board, move, san.text);
    Board next = board_after(board, move);
    if (find_checks(&next).checkers)
        *out = count_moves(&next) ? '+' : '#';
    return san;
}

static int type_named(char letter) {
    const char *found = strchr(TYPE_LETTERS + PAWN, toupper((unsigned char)letter));
    return letter && found ? (int)(found - TYPE_LETTERS) : NO_PIECE;
}

static bool is_file(char letter) {
    return tolower((unsigned char)letter) >= 'a' && tolower((unsigned char)letter) <= 'h';
}

static bool is_rank(char digit) {
    return digit >= '1' && digit <= '8';
}

// Keeps what tells moves apart: not signs of capture and check, nor "e.p.".
static bool strip_signs(Word word, char bare[LONGEST_MOVE]) {
    int length = 0;
    if (word.length >= LONGEST_MOVE)
        return false;
    for (int i = 0; i < word.length; i++)
        if (!strchr("xX:-=/+#.", word.text[i]))
            bare[length++] = word.text[i];
    if (length > 2 && strncmp(bare + length - 2, "ep", 2) == 0)
        length -= 2;
    bare[length] = '\0';
    return length >= 2;
}

// `type` is the piece that has been named before the text, if any.
static bool read_squares(const char *text, int type, Pattern *pattern) {
    *pattern = (Pattern){.type = type, .file = ANY, .rank = ANY};
    const char *end = text + strlen(text);
    if (end > text && type_named(end[-1]))
        pattern->promoted = type_named(*--end);
    if (end - text < 2 || !is_file(end[-2]) || !is_rank(end[-1]))
        return false;
    end -= 2;
    pattern->to = 8 * (end[1] - '1') + tolower((unsigned char)end[0]) - 'a';
    if (text < end && is_file(*text))
        pattern->file = tolower((unsigned char)*text++) - 'a';
    if (text < end && is_rank(*text))
        pattern->rank = *text++ - '1';
    if (type != NO_PIECE || pattern->rank != ANY)
        return text == end && (type != NO_PIECE || pattern->file != ANY);
    // A pawn names its file only to capture: "bb5" is a bishop's move.
    bool names_own_file = pattern->file == file_of(pattern->to);
    pattern->type = PAWN;
    pattern->file = pattern->file == ANY ? file_of(pattern->to) : pattern->file;
    return text == end && !names_own_file;
}

// A small "b" is a file if that gives a legal move, and else a bishop: hence up to two readings.
static int read_patterns(Word word, Pattern patterns[2]) {
    char bare[LONGEST_MOVE] = "";
    if (!strip_signs(word, bare))
        return 0;
    size_t length = strlen(bare);
    if (strspn(bare, "Oo0") == length) {
        patterns[0] = (Pattern){.wing = length == 2 ? KING_SIDE : QUEEN_SIDE};
        return length <= 3;
    }
    int count = bare[0] != 'B' && read_squares(bare, NO_PIECE, &patterns[0]);
    int type = type_named(bare[0]);
    return count + (type != NO_PIECE && read_squares(bare + 1, type, &patterns[count]));
}

static bool fits(const Board *board, Move move, const Pattern *pattern) {
    int from = move_from(move), to = move_to(move);
    bool castles = move_kind(move) == CASTLING;
    if (pattern->wing != NO_WING)
        return castles && (to > from) == (pattern->wing == KING_SIDE);
    if (castles && (pattern->file == ANY || pattern->rank == ANY))
        return false;
    // From its square, the king may castle by "e1g1" as well as by "e1h1".
    int landing = castled_king_square(from, to);
    bool arrives =
        to == pattern->to || (castles && landing == pattern->to && abs_int(landing - from) > 1);
    return arrives && (pattern->type == NO_PIECE || pattern->type == type_at(board, from)) &&
           (pattern->file == ANY || pattern->file == file_of(from)) &&
           (pattern->rank == ANY || pattern->rank == rank_of(from)) &&
           (pattern->promoted == NO_PIECE || pattern->promoted == promoted_type(move));
}

static int count_fitting(const Board *board, const Pattern *pattern, Move *move) {
    ListedMove list[MAX_MOVES];
    int count = generate_all_moves(board, list), fitting = 0;
    for (int i = 0; i < count; i++) {
        if (fits(board, (Move)list[i], pattern)) {
            *move = (Move)list[i];
            fitting++;
        }
    }
    return fitting;
}

static bool is_null_move(Word word) {
    return word_is(word, "--") || word_is(word, "Z0");
}

bool san_has_shape(Word word) {
    Pattern patterns[2];
    return is_null_move(word) || read_patterns(word, patterns) > 0;
}

bool san_parse(const Board *board, Word word, Move *move, Problem *problem) {
    *move = NO_MOVE;
    if (is_null_move(word))
        return !find_checks(board).checkers || fail(problem, "a null move is played in check");
    Pattern patterns[2];
    int readings = read_patterns(word, patterns), fitting = 0;
    if (readings == 0)
        return fail(problem, "'%.*s' is not a move in English algebraic notation", SHOW_WORD(word));
    for (int i = 0; i < readings && fitting == 0; i++)
        fitting = count_fitting(board, &patterns[i], move);
    if (fitting == 0)
        return fail(problem, "'%.*s' is not a legal move for %s", SHOW_WORD(word),
                    board->side == WHITE ? "White" : "Black");
    return fitting == 1 || fail(problem, "'%.*s' does not say which piece %s", SHOW_WORD(word),
                                promoted_type(*move) ? "the pawn becomes" : "moves");
}
