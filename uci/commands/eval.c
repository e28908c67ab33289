// `glissade eval`: the network's raw output, which the trainer checks against its own.
#include <stdio.h>

#include "engine/cpu/cpu_code.h"
#include "uci/commands/command.h"
#include "uci/commands/position_file.h"

static bool print_evaluation(void *context, const ParsedFen *position, long line,
                             Problem *problem) {
    (void)line, (void)problem;
    const Network *network = context;
    const Board *board = &position->game.board;
    printf("%d\n", evaluate_board(*network, board));
    return true;
}

bool command_eval(int argc, char **argv, Problem *problem) {
    const char *network_path = "";
    const Flag flags[] = {{"network", "FILE", "use this network", .text = &network_path}, {0}};
    const Usage usage = {
        "eval FILE [FLAGS]",
        "Prints the network's output for each position of a FEN or EPD file, for the side to "
        "move\nand in the network's own units. FILE may be - for standard input.",
        flags, 1};
    int operand = 0;
    NetworkFile file = {0};
    if (!read_flags(argc, argv, &usage, &operand, problem))
        return false;
    if (operand == argc)
        return fail(problem, "name a file of positions, or - for standard input");
    bool done =
        network_load(&file, network_path, problem) &&
        read_position_file(argv[operand], &(PositionVisitor){print_evaluation, &file.network, true},
                           problem);
    network_release(&file);
    return done;
}
