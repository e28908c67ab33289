// `glissade analyse`: every position of a file of games.
#include "engine/chess/pgn.h"
#include "uci/commands/command.h"

bool command_analyse(int argc, char **argv, Problem *problem) {
    const Usage usage = {"analyse FILE", "Checks the games of a PGN file.", (Flag[]){{0}}, 1};
    int operand = 0;
    Source source;
    if (!read_flags(argc, argv, &usage, &operand, problem) ||
        !source_open(&source, operand < argc ? argv[operand] : "-", problem))
        return false;
    PgnReader reader = {.source = &source, .notices = stderr};
    PgnGame game = {0};
    Problem cause;
    long bad = 0;
    for (PgnStatus status; (status = pgn_read(&reader, &game, &cause)) != PGN_END;)
        if (status == PGN_BAD_GAME)
            bad += fprintf(stderr, "%s\n", cause.text) > 0;
    pgn_release(&game);
    printf("%ld games\n", reader.games);
    return source_close(&source, problem) && (bad == 0 || fail(problem, "%ld are bad", bad));
}
