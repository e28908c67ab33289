#include "uci/parse.h"

#include <ctype.h>

#include "engine/chess/notation.h"
#include "engine/chess/perft.h"

// A search whose only limit could not be read must still end.
#define FALLBACK_MOVE_TIME (1 * SECOND)

// Analysis boards send "0000" to hand the move to the other side.
static bool play_text(Game *game, Word word) {
    if (word_is(word, "0000") && !find_checks(&game->board).checkers) {
        Board passed = board_after_pass(&game->board);
        game_start(game, &passed, game->ply + 1);
        return true;
    }
    Move move = move_from_text(&game->board, word);
    if (move)
        game_play(game, move);
    return move != NO_MOVE;
}

// The word "moves" may also stand inside an EPD operation's quotes.
static const char *find_move_list(const char *text) {
    bool quoted = false;
    for (Word word; (word = take_word(&text)).length > 0;) {
        if (!quoted && word_is(word, "moves"))
            break;
        for (int i = 0; i < word.length; i++)
            quoted ^= word.text[i] == '"';
    }
    return text;
}

static bool looks_like_move(Word word) {
    return (word.length == 4 || word.length == 5) && isalpha((unsigned char)word.text[0]) &&
           isdigit((unsigned char)word.text[1]) && isalpha((unsigned char)word.text[2]) &&
           isdigit((unsigned char)word.text[3]);
}

bool parse_position(const char *text, bool chess960, Game *game, const char **repair,
                    Problem *problem) {
    Word kind = take_word(&text);
    bool from_start = word_is(kind, "startpos");
    if (!from_start && !word_is(kind, "fen"))
        return fail(problem, "expected 'startpos' or 'fen', not '%.*s'", SHOW_WORD(kind));
    ParsedFen parsed;
    if (!fen_parse(from_start ? START_FEN : text, chess960, &parsed, problem))
        return false;
    *game = parsed.game;
    *repair = parsed.repair;
    text = from_start ? text : parsed.rest;
    if (!looks_like_move(word_before(text, WHITE_SPACE))) // people leave out the word "moves"
        text = find_move_list(text);
    Word word;
    for (int number = 1; (word = take_word(&text)).length > 0; number++) {
        if (number > MAX_GAME_LENGTH)
            return fail(problem, "the game is longer than %d plies", MAX_GAME_LENGTH);
        if (!play_text(game, word))
            return fail(problem, "move %d of the list, '%.*s', is not legal", number,
                        SHOW_WORD(word));
    }
    return true;
}

enum {
    WHITE_TIME,
    BLACK_TIME,
    WHITE_INCREMENT,
    BLACK_INCREMENT,
    MOVES_TO_GO,
    MOVE_TIME,
    DEPTH,
    NODES,
    MATE,
    PERFT,
    NUMBERS
};
enum { INFINITE = NUMBERS, PONDER, SEARCH_MOVES, UNKNOWN_WORD };

static int go_keyword(Word word) {
    static const char *const KEYWORDS[] = {"wtime",    "btime",  "winc",       "binc", "movestogo",
                                           "movetime", "depth",  "nodes",      "mate", "perft",
                                           "infinite", "ponder", "searchmoves"};
    int keyword = 0;
    while (keyword < UNKNOWN_WORD && !word_is(word, KEYWORDS[keyword]))
        keyword++;
    return keyword;
}

typedef struct {
    int64_t values[NUMBERS]; // negative ones are read as 0
    bool given[NUMBERS];
} GoNumbers;

static int small_number(const GoNumbers *numbers, int which, int most) {
    return numbers->values[which] < most ? (int)numbers->values[which] : most;
}

// With only the opponent's clock, that is the best guess at ours. Zero depth, nodes or mate is
// what GUIs send for "no such limit"; alone, it asks for the quickest answer.
static void apply_numbers(const GoNumbers *numbers, int side, GoCommand *command) {
    const int many = 1000;
    Limits *limits = &command->limits;
    int clock = numbers->given[WHITE_TIME + side] ? side : !side;
    if (numbers->given[WHITE_TIME + clock])
        limits->time.remaining = numbers->values[WHITE_TIME + clock] * MILLISECOND;
    limits->time.increment = numbers->values[WHITE_INCREMENT + side] * MILLISECOND;
    limits->time.moves_to_go = small_number(numbers, MOVES_TO_GO, many);
    limits->mate = small_number(numbers, MATE, many);
    if (numbers->values[MOVE_TIME] > 0)
        limits->time.move_time = numbers->values[MOVE_TIME] * MILLISECOND;
    if (numbers->values[DEPTH] > 0)
        limits->depth = small_number(numbers, DEPTH, MAX_DEPTH);
    if (numbers->values[NODES] > 0)
        limits->nodes = (uint64_t)numbers->values[NODES];
    bool given = false, limited = numbers->given[WHITE_TIME + clock] || limits->infinite;
    for (int which = MOVE_TIME; which <= MATE; which++) {
        given |= numbers->given[which];
        limited |= numbers->values[which] > 0;
    }
    if (given && !limited)
        limits->depth = 1;
    limits->infinite |= !given && !limited && !limits->ponder;
    command->perft_depth =
        numbers->given[PERFT] ? small_number(numbers, PERFT, MAX_PERFT_DEPTH) : -1;
}

static bool add_search_move(Limits *limits, const Board *board, Word word) {
    Move move = move_from_text(board, word);
    for (int i = 0; i < limits->move_count; i++)
        if (limits->moves[i] == move)
            return true;
    if (move)
        limits->moves[limits->move_count++] = move;
    return move != NO_MOVE;
}

bool parse_go(const char *text, const Board *board, GoCommand *command, Problem *problem) {
    Limits *limits = &command->limits;
    *limits = limits_none();
    GoNumbers numbers = {0};
    bool understood = true, lost_a_limit = false, listing_moves = false;
    for (Word word; (word = take_word(&text)).length > 0;) {
        int keyword = go_keyword(word);
        listing_moves = keyword == SEARCH_MOVES || (listing_moves && keyword == UNKNOWN_WORD);
        limits->infinite |= keyword == INFINITE;
        limits->ponder |= keyword == PONDER;
        if (keyword == UNKNOWN_WORD && !listing_moves) {
            understood = fail(problem, "'%.*s' is not a parameter of go", SHOW_WORD(word));
            lost_a_limit = true;
        } else if (keyword == UNKNOWN_WORD && !add_search_move(limits, board, word)) {
            understood =
                fail(problem, "'%.*s' in searchmoves is not a legal move", SHOW_WORD(word));
        } else if (keyword < NUMBERS) {
            int64_t value = 0;
            Word argument = word_before(text, WHITE_SPACE);
            numbers.given[keyword] = word_to_number(argument, &value);
            numbers.values[keyword] = value > 0 ? value : 0;
            if (go_keyword(argument) == UNKNOWN_WORD)
                take_word(&text);
            if (!numbers.given[keyword])
                understood = fail(problem, "%.*s needs a number, not '%.*s'", SHOW_WORD(word),
                                  SHOW_WORD(argument));
            lost_a_limit |= !numbers.given[keyword];
        }
    }
    bool asked_for_infinite = limits->infinite;
    apply_numbers(&numbers, board->side, command);
    if (lost_a_limit && limits->infinite && !asked_for_infinite) {
        limits->infinite = false;
        limits->time.move_time = FALLBACK_MOVE_TIME;
    }
    return understood;
}
