#include "uci/protocol.h"

#include <inttypes.h>

#include "engine/chess/notation.h"
#include "engine/chess/perft.h"
#include "uci/options.h"
#include "uci/parse.h"

// For `echo go depth 9 | glissade`. Any longer, and the engine would outlive a GUI that has died.
#define END_OF_INPUT_GRACE (1500 * MILLISECOND)

// `go perft` counts on a thread of its own, so that input is still read.
typedef struct {
    Pool *thread;
    Board board;
    int depth, threads;
    bool chess960;
    uint32_t interrupted;
} PerftRun;

typedef struct {
    Console console;
    Engine *engine;
    Options defaults, options;
    bool options_changed; // since the engine last got them: it takes none during a search
    Game game; // always a legal position, but after a refusal not the one that the GUI means
    bool game_is_valid;
    bool answer_is_held;  // the last search waits for `stop` or `ponderhit`
    bool refusal_is_held; // so does the "bestmove 0000" for an invalid position
    bool line_is_cut;
    bool quitting;
    PerftRun perft;
} Uci;

static void complain(Uci *uci, const char *text) {
    say(&uci->console, "info string %s", text);
}

static void apply_options_if_idle(Uci *uci) {
    if (!uci->options_changed || engine_is_searching(uci->engine))
        return;
    engine_configure(uci->engine, &uci->options.engine);
    if (uci->options.clear_hash)
        engine_forget(uci->engine);
    uci->console.chess960 = uci->options.chess960;
    uci->console.show_chances = uci->options.show_chances;
    uci->options_changed = uci->options.clear_hash = false;
}

static void on_uci(Uci *uci, const char *arguments) {
    (void)arguments;
    say(&uci->console, "id name " ENGINE_NAME " " ENGINE_VERSION);
    say(&uci->console, "id author the Glissade developers");
    options_announce(&uci->defaults, &uci->console);
    say(&uci->console, "uciok");
}

static void on_isready(Uci *uci, const char *arguments) {
    (void)arguments;
    if (!engine_is_searching(uci->engine)) {
        apply_options_if_idle(uci);
        engine_prepare(uci->engine);
    }
    say(&uci->console, "readyok");
}

static void on_setoption(Uci *uci, const char *arguments) {
    Problem problem;
    Options before = uci->options;
    if (uci->line_is_cut)
        return;
    if (!options_set(&uci->options, arguments, &problem))
        complain(uci, problem.text);
    if (strcmp(before.log_path, uci->options.log_path) != 0 &&
        !console_open_log(&uci->console, uci->options.log_path, &problem)) {
        complain(uci, problem.text);
        uci->options = before;
    }
    uci->options_changed = true;
    apply_options_if_idle(uci);
}

static void on_ucinewgame(Uci *uci, const char *arguments) {
    (void)arguments;
    uci->options_changed = uci->options.clear_hash = true;
    apply_options_if_idle(uci);
}

static void on_position(Uci *uci, const char *arguments) {
    Problem problem;
    const char *repair = NULL;
    uci->game_is_valid = !uci->line_is_cut && parse_position(arguments, uci->options.chess960,
                                                             &uci->game, &repair, &problem);
    if (!uci->game_is_valid && !uci->line_is_cut)
        say(&uci->console, "info string position refused: %s", problem.text);
    else if (repair)
        say(&uci->console, "info string position repaired: dropped %s", repair);
}

static bool perft_is_interrupted(void *context) {
    return acquire_word(&((PerftRun *)context)->interrupted);
}

static void count_and_print(void *context, int thread) {
    (void)thread;
    Uci *uci = context;
    PerftRun *run = &uci->perft;
    ListedMove moves[MAX_MOVES];
    uint64_t total = run->depth == 0;
    for (int count = run->depth > 0 ? generate_all_moves(&run->board, moves) : 0, i = 0; i < count;
         i++) {
        Board next = board_after(&run->board, (Move)moves[i]);
        uint64_t leaves = perft_count(&next, run->depth - 1, run->threads,
                                      (Interrupt){perft_is_interrupted, run});
        if (perft_is_interrupted(run)) {
            complain(uci, "the count was stopped, and covers only the moves above");
            break;
        }
        say(&uci->console, "%s: %" PRIu64, move_to_text((Move)moves[i], run->chess960).text,
            leaves);
        total += leaves;
    }
    say(&uci->console, "%s", "");
    say(&uci->console, "Nodes searched: %" PRIu64, total);
}

static void start_perft(Uci *uci, int depth) {
    PerftRun *run = &uci->perft;
    *run = (PerftRun){.thread = run->thread,
                      .board = uci->game.board,
                      .depth = depth,
                      .threads = uci->options.engine.threads,
                      .chess960 = uci->options.chess960};
    pool_start(run->thread, count_and_print, uci);
}

static void release_refusal(Uci *uci) {
    if (uci->refusal_is_held)
        say(&uci->console, "bestmove 0000");
    uci->refusal_is_held = false;
}

static void on_stop(Uci *uci, const char *arguments) {
    (void)arguments;
    release_word(&uci->perft.interrupted, 1);
    engine_stop(uci->engine);
    release_refusal(uci);
}

static void on_ponderhit(Uci *uci, const char *arguments) {
    (void)arguments;
    engine_ponder_hit(uci->engine);
    release_refusal(uci);
}

// Scripts send several counts in a row, and quit right behind them.
static void finish_work(Uci *uci) {
    pool_wait_until(uci->perft.thread, time_now() + END_OF_INPUT_GRACE);
    on_stop(uci, "");
    pool_wait(uci->perft.thread);
    engine_wait(uci->engine);
}

static void on_go(Uci *uci, const char *arguments) {
    GoCommand command;
    Problem problem;
    if (!parse_go(arguments, &uci->game.board, &command, &problem) && uci->game_is_valid)
        complain(uci, problem.text);
    finish_work(uci);
    apply_options_if_idle(uci);
    uci->answer_is_held = command.limits.infinite || command.limits.ponder;
    if (!uci->game_is_valid) {
        complain(uci, "there is no position to search: the last one was refused");
        uci->refusal_is_held = true;
        if (!uci->answer_is_held || command.perft_depth >= 0)
            release_refusal(uci);
    } else if (command.perft_depth >= 0) {
        start_perft(uci, command.perft_depth);
    } else {
        engine_search(uci->engine, &uci->game, &command.limits);
    }
}

static bool require_position(Uci *uci) {
    if (!uci->game_is_valid)
        complain(uci, "there is no position: the last one was refused");
    return uci->game_is_valid;
}

static void on_display(Uci *uci, const char *arguments) {
    (void)arguments;
    if (!require_position(uci))
        return;
    for (int rank = 7; rank >= 0; rank--) {
        char row[] = " . . . . . . . .";
        for (int file = 0; file < 8; file++)
            if (type_at(&uci->game.board, rank * 8 + file))
                row[2 * file + 1] = piece_letter(&uci->game.board, rank * 8 + file);
        say(&uci->console, "%d %s", rank + 1, row);
    }
    char fen[FEN_SIZE];
    fen_write(&uci->game, fen);
    say(&uci->console, "   a b c d e f g h");
    say(&uci->console, "Fen: %s", fen);
    say(&uci->console, "Key: %016" PRIX64, board_key(&uci->game.board));
}

static void on_eval(Uci *uci, const char *arguments) {
    (void)arguments;
    if (!require_position(uci))
        return;
    apply_options_if_idle(uci);
    Evaluation eval = engine_evaluate(uci->engine, &uci->game.board);
    say(&uci->console, "Evaluation for the side to move: cp %d wdl %d %d %d network %d",
        eval.centipawns, eval.chances.win, eval.chances.draw, eval.chances.loss, eval.raw);
}

static void on_quit(Uci *uci, const char *arguments) {
    (void)arguments;
    uci->quitting = true;
}

static void ignore(Uci *uci, const char *arguments) {
    (void)uci, (void)arguments;
}

static const struct {
    const char *name;
    void (*obey)(Uci *uci, const char *arguments);
} COMMANDS[] = {
    {"uci", on_uci},
    {"isready", on_isready},
    {"setoption", on_setoption},
    {"ucinewgame", on_ucinewgame},
    {"position", on_position},
    {"go", on_go},
    {"stop", on_stop},
    {"ponderhit", on_ponderhit},
    {"d", on_display},
    {"eval", on_eval},
    {"quit", on_quit},
    {"debug", ignore},
    {"register", ignore},
};

// The protocol says to skip unknown words and obey the rest of the line.
static void obey_line(Uci *uci, const char *line) {
    Word first = word_before(line, WHITE_SPACE);
    if (uci->line_is_cut)
        say(&uci->console, "info string a line is longer than the limit of %d bytes",
            MAX_LINE_BYTES);
    if (first.length == 0 || first.text[0] == '#')
        return;
    for (Word word; (word = take_word(&line)).length > 0;) {
        for (size_t i = 0; i < sizeof COMMANDS / sizeof COMMANDS[0]; i++) {
            if (word_is(word, COMMANDS[i].name)) {
                COMMANDS[i].obey(uci, line);
                return;
            }
        }
    }
    say(&uci->console, "info string unknown command '%.*s'", SHOW_WORD(first));
}

static void converse(Uci *uci, LineReader *input) {
    on_position(uci, "startpos");
    apply_options_if_idle(uci);
    while (!uci->quitting && lines_next(input)) {
        console_log_input(&uci->console, input->text);
        uci->line_is_cut = input->too_long;
        obey_line(uci, input->text);
    }
    if (!uci->quitting && !uci->answer_is_held)
        engine_wait_until(uci->engine, time_now() + END_OF_INPUT_GRACE);
    finish_work(uci);
}

bool uci_converse(LineReader *input, FILE *output, const Settings *presets,
                  const DeviceDriver *driver, Problem *problem) {
    Uci uci = {.defaults.engine = *presets, .options.engine = *presets, .options_changed = true};
    console_init(&uci.console, output);
    Callbacks callbacks = console_callbacks(&uci.console);
    uci.perft.thread = pool_create(1);
    if (uci.perft.thread)
        uci.engine = engine_create(&callbacks, driver, problem);
    else
        fail(problem, "the system allows no more threads");
    bool started = uci.engine != NULL;
    if (started)
        converse(&uci, input);
    engine_destroy(uci.engine);
    pool_destroy(uci.perft.thread);
    console_destroy(&uci.console);
    return started;
}
