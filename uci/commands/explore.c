// `glissade explore`: the moves that the indexed games played from a position.
#include <inttypes.h>
#include <limits.h>

#include "engine/cache/reuse.h"
#include "engine/chess/fen.h"
#include "engine/chess/notation.h"
#include "engine/chess/san.h"
#include "engine/control/report.h"
#include "uci/commands/command.h"
#include "uci/commands/position_file.h"
#include "uci/common/cache_text.h"
#include "uci/practice/explorer.h"

enum { SHOWN_PLIES = 8 };

static const char DESCRIPTION[] =
    "Shows the moves that the games in a cache played from a position, with their results and any\n"
    "stored analysis. Where none reached it, it shows what was played in the nearest positions.";

typedef struct {
    Game game;
    bool json, chess960;
    NetworkFile network;
    Explored explored;
    AnalysisCopy stored;
    bool has_analysis;
} Answer;

// Move numbers may stand among them, as in "1. e4 c5 2.Nf3".
static bool play_moves(Game *game, const char *text, Problem *problem) {
    for (Word word; (word = take_word(&text)).length > 0;) {
        int digits = (int)strspn(word.text, "0123456789");
        int number = word.text[digits] == '.' ? digits + (int)strspn(word.text + digits, ".") : 0;
        Word san = {word.text + number, word.length - number};
        while (san.length > 0 && strchr("!?", san.text[san.length - 1]))
            san.length--;
        Move move = NO_MOVE;
        Problem cause = {"a null move was never on a board"};
        if (san.length > 0 && (!san_parse(&game->board, san, &move, &cause) || move == NO_MOVE))
            return fail(problem, "--moves: %s", cause.text);
        if (san.length > 0)
            game_play(game, move);
    }
    return true;
}

// ---- Printing

// Null if the stored analysis has none that starts with the move.
static const Line *stored_line(const Answer *answer, Move move) {
    for (int i = 0; answer->has_analysis && i < answer->stored.analysis.line_count; i++)
        if (answer->stored.lines[i].moves[0] == move)
            return &answer->stored.lines[i];
    return NULL;
}

static LineReport report_for(const Answer *answer, const Line *line) {
    LineReport report = {0};
    describe_line(line, &answer->game.board, &answer->network.win_model, &report);
    return report;
}

static void print_json_line(const Answer *answer, const char *name, const Line *line) {
    LineReport report = report_for(answer, line);
    printf(",\"%s\":{\"depth\":%d", name, answer->stored.analysis.depth);
    print_stored_score_json(&report);
    for (int i = 0; i < line->length; i++)
        printf("%s\"%s\"", i == 0 ? ",\"pv\":[" : ",",
               move_to_text(line->moves[i], answer->chess960).text);
    printf("]}");
}

static void print_json(const Answer *answer, const PlayedMove *played) {
    printf("{\"move\":\"%s\",\"san\":\"%s\",\"games\":%" PRIu64 ",\"white\":%" PRIu64
           ",\"draws\":%" PRIu64 ",\"black\":%" PRIu64,
           move_to_text(played->move, answer->chess960).text,
           san_of(&answer->game.board, played->move).text, played->games,
           played->outcomes[OUTCOME_WHITE_WON], played->outcomes[OUTCOME_DRAWN],
           played->outcomes[OUTCOME_BLACK_WON]);
    if (answer->explored.games == 0)
        printf(",\"distance\":%d", played->distance);
    if (stored_line(answer, played->move))
        print_json_line(answer, "analysis", stored_line(answer, played->move));
    if (answer->has_analysis && played == answer->explored.moves)
        print_json_line(answer, "best", answer->stored.lines);
    printf("}\n");
}

static void print_score(const Answer *answer, const Line *line) {
    LineReport report = report_for(answer, line);
    print_stored_score(&report);
}

static void print_row(const Answer *answer, const PlayedMove *played) {
    printf("%-8s%8" PRIu64, san_of(&answer->game.board, played->move).text, played->games);
    for (int outcome = OUTCOME_WHITE_WON; outcome < OUTCOMES; outcome++)
        printf("%7.0f%%", 100.0 * (double)played->outcomes[outcome] / (double)played->games);
    if (answer->explored.games == 0)
        printf("%10d", played->distance);
    if (stored_line(answer, played->move)) {
        printf("   ");
        print_score(answer, stored_line(answer, played->move));
    }
    printf("\n");
}

static void print_text(const Answer *answer) {
    const Explored *explored = &answer->explored;
    printf("%s\n", fen_at_ply(&answer->game.board, answer->game.ply).text);
    if (explored->games > 0)
        printf("%" PRIu64 " game%s reached this position.\n", explored->games,
               explored->games == 1 ? "" : "s");
    else
        printf("No game reached this position.%s\n",
               explored->count > 0 ? " The games that came nearest played:" : "");
    if (explored->count > 0)
        printf("\nMove       Games   White    Draw   Black%s\n",
               explored->games == 0 ? "  Distance" : "");
    for (int i = 0; i < explored->count; i++)
        print_row(answer, &explored->moves[i]);
    if (!answer->has_analysis)
        return;
    const Line *best = answer->stored.lines;
    printf("\nAnalysis of depth %d, ", answer->stored.analysis.depth);
    print_score(answer, best);
    printf(" for the side to move:");
    write_san_line(stdout, answer->game.board, best->moves, min_int(best->length, SHOWN_PLIES));
    printf("\n");
}

// ---- The command

// The scan looks at a game's players only if it has reached the position, or if none has.
static bool answer_from(Cache *cache, const ExplorerQuery *query, Answer *answer,
                        Problem *problem) {
    Game position = {.board = answer->game.board, .ply = answer->game.ply};
    answer->has_analysis =
        find_analysis(cache, &position, answer->network.checksum, 1, &answer->stored);
    if (!explore(cache, query, &answer->explored))
        return fail(problem, "%s", cache_failure(cache));
    if (query->players && !players_were_found(query->players, problem))
        return false;
    for (int i = 0; answer->json && i < answer->explored.count; i++)
        print_json(answer, &answer->explored.moves[i]);
    if (!answer->json)
        print_text(answer);
    return true;
}

static bool read_side(const char *colour, bool has_players, int *side, Problem *problem) {
    static const char *const COLOURS[] = {[WHITE] = "white", [BLACK] = "black", NULL};
    *side = colour ? choice_named(COLOURS, word_of(colour)) : NO_SIDE;
    if (colour && *side == NO_SIDE)
        return fail(problem, "--colour is white or black, not '%s'", colour);
    return !colour || has_players || fail(problem, "--colour needs --player");
}

bool command_explore(int argc, char **argv, Problem *problem) {
    Answer answer = {0};
    TextList names = {0};
    const char *path = NULL, *fen = "startpos", *moves = NULL, *colour = NULL, *encoding = "UTF-8",
               *network = "";
    const Flag flags[] = {
        {"cache", "FILE", "the cache to look in", .text = &path},
        {"fen", "FEN", "the position (default: startpos)", .text = &fen},
        {"moves", "SAN...", "moves to play from it", .text = &moves},
        PLAYER_FLAG(names),
        {"colour", "C", "only the player's games with white, or with black", .text = &colour},
        {"json", NULL, "print a line of JSON for each move", .is_set = &answer.json},
        {"encoding", "NAME", "of the games' names (default UTF-8)", .text = &encoding},
        {"chess960", NULL, "read and write castling as in Chess960", .is_set = &answer.chess960},
        {"network", "FILE", "show this network's analysis", .text = &network},
        {0}};
    int operand = 0;
    ExplorerQuery query = {0};
    if (!read_flags(argc, argv,
                    &(Usage){"explore --cache FILE [FLAGS]", DESCRIPTION, flags, INT_MAX}, &operand,
                    problem) ||
        !read_side(colour, names.count > 0, &query.side, problem) ||
        !read_fen_flag(fen, answer.chess960, &answer.game, problem))
        return false;
    if (!moves && operand < argc)
        return fail(problem,
                    "unexpected argument '%s'; moves follow --moves, and a name needs quotes",
                    argv[operand]);
    for (; moves; moves = operand < argc ? argv[operand++] : NULL)
        if (!play_moves(&answer.game, moves, problem))
            return false;
    query.board = answer.game.board;
    if (!path || !*path)
        return fail(problem, "name the cache with --cache FILE; see --help");
    Cache *cache = NULL;
    bool done = (names.count == 0 || (query.players = players_create(&names, encoding, problem))) &&
                network_load(&answer.network, network, problem) &&
                (cache = cache_open_for_games(path, problem)) &&
                answer_from(cache, &query, &answer, problem);
    players_destroy(query.players);
    network_release(&answer.network);
    return close_after(cache, done, problem);
}
