// The flags of the commands that review games.
#pragma once

#include "engine/chess/letters.h"
#include "engine/search/root.h"
#include "uci/common/hardware.h"
#include "uci/common/output_file.h"

#define MOST_NODES 1000000000000000

typedef struct {
    char *const *inputs;
    int input_count;
    const char *output; // null for standard output
    const char *encoding, *network;
    const char *cache, *syzygy, *openings, *letters_name; // or null
    int64_t nodes, depth, lines;                          // the limits are 0 where none is set
    double seconds;
    Letters letters;
    bool overwrite, chess960;
    Hardware hardware;
} ReviewOptions;

ReviewOptions default_review_options(void);

#define TWO_PASS_NODES_HELP "100000, and more where a move is in doubt"

// clang-format off
#define REVIEW_FLAGS(options, default_nodes) \
    {"output", "FILE", "write here (default: standard output)", .text = &(options).output, \
     .letter = 'o'}, \
    {"overwrite", NULL, "replace an output that exists, once the run has finished", \
     .is_set = &(options).overwrite}, \
    {"nodes", "N", "budget a position (default: " default_nodes ")", \
     .number = &(options).nodes, .least = 1, .most = MOST_NODES}, \
    {"depth", "D", "depth a position", .number = &(options).depth, .least = 1, .most = MAX_DEPTH}, \
    {"time", "S", "seconds for the whole input", .seconds = &(options).seconds}, \
    {"cache", "FILE", "reuse and store analysis, and draw on its games", .text = &(options).cache}, \
    {"syzygy", "PATH", "folders of tablebases, with '" PATH_LIST_SEPARATOR "' between", .text = &(options).syzygy}, \
    {"openings", "FILE", "a PGN of named lines (default: pgn-extract's eco.pgn); '' for none", \
     .text = &(options).openings}, \
    {"encoding", "NAME", "of the input's text, for JSON and HTML (default UTF-8)", \
     .text = &(options).encoding}, \
    {"letters", "LANG", "the language of the piece letters (default: found for each game)", \
     .text = &(options).letters_name}, \
    {"chess960", NULL, "read KQkq as the outermost rooks", .is_set = &(options).chess960}, \
    {"network", "FILE", "search with this network", .text = &(options).network}, \
    HARDWARE_FLAGS((options).hardware)
// clang-format on

// The usage's flags must include REVIEW_FLAGS for `*options`.
bool read_review_options(int argc, char **argv, const Usage *usage, ReviewOptions *options,
                         Problem *problem);

// Of the output's name. Null if it has none, or is a device or a pipe.
const char *output_extension(const ReviewOptions *options);

// With neither, the moves that are in doubt get a second pass.
static inline bool limits_each_position(const ReviewOptions *options) {
    return options->nodes || options->depth;
}

static inline bool has_no_limit(const ReviewOptions *options) {
    return !limits_each_position(options) && options->seconds == 0;
}
