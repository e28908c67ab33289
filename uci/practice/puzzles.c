// `glissade puzzles`, and its three formats.
#include <limits.h>

#include "engine/base/array.h"
#include "engine/chess/fen.h"
#include "engine/chess/notation.h"
#include "engine/chess/pgn/write.h"
#include "engine/chess/san.h"
#include "uci/analysis/page/embed.h"
#include "uci/common/cache_text.h"
#include "uci/practice/player_run.h"
#include "uci/practice/practice.h"
#include "uci/practice/puzzle.h"

// What makes a puzzle is a large error, which a small search finds.
enum { SCANNING_NODES = 20000, VERIFYING_NODES = 1000000 };

#define FORMAT_NAMES "pgn, epd or html"

EMBED_FILE(PUZZLES_BODY, "uci/practice/page/puzzles.html");
EMBED_FILE(PUZZLES_STYLE, "uci/practice/page/puzzles.css");
EMBED_FILE(PUZZLES_SCRIPT, "uci/practice/page/puzzles.js");

static const char DESCRIPTION[] =
    "Makes puzzles from the wins and saves that were missed in games.";

typedef void PuzzleWriter(PlayerRun *run, const Puzzle *puzzle, int number);

typedef struct {
    PlayerRun run;
    int64_t verifying_nodes;
    PuzzleWriter *write;
    Puzzles puzzles;
} PuzzleRun;

static const char *task_of(const Puzzle *puzzle) {
    static const char *const TASKS[2][3] = {
        {"White to play and win", "White to play and hold", "White to play and mate"},
        {"Black to play and win", "Black to play and hold", "Black to play and mate"}};
    return TASKS[puzzle->start.board.side][puzzle->is_mate ? 2 : puzzle->is_save];
}

static FenText fen_of(const Puzzle *puzzle) {
    return fen_at_ply(&puzzle->start.board, puzzle->start.ply);
}

static void write_pgn(PlayerRun *run, const Puzzle *puzzle, int number) {
    static const int TAG_ORDER[] = {TAG_SITE, TAG_DATE, TAG_ROUND, TAG_WHITE, TAG_BLACK};
    FILE *stream = run->stream;
    fprintf(stream, "[Event \"Puzzle %d: %s\"]\n", number, task_of(puzzle));
    for (int i = 0; i < COUNT_OF(TAG_ORDER); i++) {
        const char *value = puzzle->tags[TAG_ORDER[i]],
                   *unknown = TAG_ORDER[i] == TAG_DATE ? "\?\?\?\?.\?\?.\?\?" : "?";
        pgn_write_tag(stream, tag_name(TAG_ORDER[i]), *value ? value : unknown);
    }
    fprintf(stream, "[Result \"*\"]\n[SetUp \"1\"]\n[FEN \"%s\"]\n", fen_of(puzzle).text);
    pgn_write_tag(stream, "Variant", puzzle->chess960 ? "Chess960" : "");
    pgn_write_tag(stream, "SourceTitle", puzzle->tags[TAG_EVENT]);
    PgnGame game = {.board = puzzle->start.board, .first_ply = puzzle->start.ply, .result = "*"};
    PgnWriter pgn;
    pgn_write_start(&pgn, stream, &game);
    for (int i = 0; i < puzzle->length; i++)
        pgn_write_item(&pgn, (PgnItem){PGN_MOVE, puzzle->moves[i]});
    char note[64];
    snprintf(note, sizeof note, " The game went %s. ", san_of(&game.board, puzzle->played).text);
    pgn_write_comment(&pgn, note);
    pgn_write_end(&pgn);
}

static void write_epd(PlayerRun *run, const Puzzle *puzzle, int number) {
    const Board *board = &puzzle->start.board;
    fprintf(run->stream, "%s bm %s; pv", epd_fields_of(board).text,
            san_of(board, puzzle->moves[0]).text);
    write_san_line(run->stream, *board, puzzle->moves, puzzle->length);
    fprintf(run->stream,
            "; hmvc %d; fmvn %d; id \"puzzle %d, game %ld\"; c0 \"%s\"; c1 \"the game went %s\";\n",
            board->halfmoves, puzzle->start.ply / 2 + 1, number, puzzle->game, task_of(puzzle),
            san_of(board, puzzle->played).text);
}

// A move is [SAN, squares], with castling as the king taking its rook.
static void write_html(PlayerRun *run, const Puzzle *puzzle, int number) {
    (void)number;
    Board board = puzzle->start.board;
    decoder_turn_to(&run->decoder, 1, puzzle->is_utf8);
    fprintf(run->stream,
            "<script type=\"application/json\">{\"fen\":\"%s\",\"task\":\"%s\",\"played\":\"%s\"",
            fen_of(puzzle).text, task_of(puzzle), san_of(&board, puzzle->played).text);
    for (int tag = 0; tag < INDEXED_TAGS; tag++)
        json_member(run->stream, &run->decoder, tag_name(tag), puzzle->tags[tag]);
    for (int i = 0; i < puzzle->length; board = board_after(&board, puzzle->moves[i++]))
        fprintf(run->stream, "%s[\"%s\",\"%s\"]", i > 0 ? "," : ",\"moves\":[",
                san_of(&board, puzzle->moves[i]).text, move_to_text(puzzle->moves[i], true).text);
    fputs("]}</script>\n", run->stream);
}

static bool take_game(void *context, const Record *record, Problem *problem) {
    PuzzleRun *self = context;
    return puzzles_gather(&self->puzzles, record, side_in(&self->run, record)) ||
           fail(problem, "there is not enough memory");
}

static bool finish(void *context, Problem *problem) {
    PuzzleRun *self = context;
    int candidates = self->puzzles.count;
    if (!puzzles_verify(&self->puzzles, &self->run.annotator.searches,
                        (uint64_t)self->verifying_nodes, problem))
        return false;
    if (self->write == write_html) {
        write_page(self->run.stream, PUZZLES_BODY, "", PUZZLES_SCRIPT);
        write_style(self->run.stream, PUZZLES_STYLE);
    }
    for (int i = 0; i < self->puzzles.count; i++)
        self->write(&self->run, &self->puzzles.puzzles[i], i + 1);
    fprintf(stderr, "%d of %d missed chances %s\n", self->puzzles.count, candidates,
            self->puzzles.count == 1 ? "makes a puzzle" : "make puzzles");
    return true;
}

static bool choose_format(PuzzleRun *self, const char *name, Problem *problem) {
    const char *extension = output_extension(&self->run.options);
    Word kind = word_of(name ? name : extension ? extension : "pgn");
    self->write = word_is(kind, "pgn")                            ? write_pgn
                  : word_is(kind, "epd")                          ? write_epd
                  : word_is(kind, "html") || word_is(kind, "htm") ? write_html
                                                                  : NULL;
    return self->write || fail(problem,
                               "'%.*s' is not a format of puzzles; end -o in " FORMAT_NAMES
                               ", or name one of them with --format",
                               SHOW_WORD(kind));
}

bool puzzles_with(int argc, char **argv, const AnalystOpener *opener, Problem *problem) {
    PuzzleRun self = {.run.options = default_review_options(), .verifying_nodes = VERIFYING_NODES};
    const char *format = NULL;
    const Flag flags[] = {
        PLAYER_FLAG(self.run.names),
        {"format", "F", FORMAT_NAMES " (default: as -o ends, or pgn)", .text = &format},
        {"verify-nodes", "N", "budget a move of a solution (default 1000000)",
         .number = &self.verifying_nodes, .least = 1, .most = MOST_NODES},
        REVIEW_FLAGS(self.run.options, "20000"),
        {0}};
    const Usage usage = {"puzzles FILE... [FLAGS]", DESCRIPTION, flags, INT_MAX};
    if (!read_review_options(argc, argv, &usage, &self.run.options, problem) ||
        !choose_format(&self, format, problem))
        return false;
    if (has_no_limit(&self.run.options))
        self.run.options.nodes = SCANNING_NODES;
    bool done = run_on_players_games(&self.run, opener,
                                     (PlayerWork){&self, NULL, take_game, finish}, problem);
    puzzles_release(&self.puzzles);
    return done;
}
