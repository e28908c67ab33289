#include "uci/analysis/resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "uci/analysis/evaluation_comments.h"

typedef enum { WHOLE, CUT_SHORT, FOREIGN } Fit;

enum { HEAD = -1 }; // in place of an entry's index

static Fit match_bytes(Source *earlier, const char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (source_peek(earlier, i) != (unsigned char)bytes[i])
            return source_peek(earlier, i) == SOURCE_END ? CUT_SHORT : FOREIGN;
    return WHOLE;
}

static Fit pass_draft(Source *earlier, Draft draft) {
    Fit match = WHOLE;
    for (size_t i = 0; i < draft.length && match == WHOLE; i++)
        if ((match = match_bytes(earlier, draft.bytes + i, 1)) == WHOLE)
            source_skip(earlier, 1);
    return match;
}

static Fit pass_rest_of_line(Source *earlier, const char *solved_mark, bool *solved) {
    for (int byte = 0; byte != '\n'; source_skip(earlier, 1)) {
        if ((byte = source_peek(earlier, 0)) == SOURCE_END)
            return CUT_SHORT;
        *solved |= source_has(earlier, 0, solved_mark);
    }
    return WHOLE;
}

// In a game that was cut short, the last move may be too: O-O for O-O-O.
static bool has_same_moves(const PgnGame *written, const PgnGame *given, bool is_whole) {
    int sure = is_whole ? written->plies : written->plies - 1;
    if (is_whole ? sure != given->plies : sure > given->plies)
        return false;
    return sure <= 0 || memcmp(written->moves, given->moves, (size_t)sure * sizeof(Move)) == 0;
}

// The tags are only peeked at, since the reader needs them too.
static Fit pass_game(Source *earlier, const Record *record, Draft tags, bool *solved) {
    Fit match = match_bytes(earlier, tags.bytes,
                            tags.length < MAX_LOOK_AHEAD ? tags.length : MAX_LOOK_AHEAD);
    if (match != WHOLE)
        return match;
    *solved = source_has(earlier, tags.length, PGN_FORMAT.solved_mark);
    PgnReader reader = {earlier, .chess960 = record->game.chess960};
    PgnGame game = {0};
    Problem ignored;
    PgnStatus status = pgn_read(&reader, &game, &ignored);
    match = pass_draft(earlier, (Draft){"\n\n", 2});
    bool fits = record->operations || has_same_moves(&game, &record->game, match == WHOLE);
    if (!fits || (match == WHOLE && status != PGN_GAME) ||
        (game.plies > 1 && !has_evaluation(&game, game.items, game.items + game.item_count)))
        match = FOREIGN;
    pgn_release(&game);
    return match;
}

static Fit pass_entry(Source *earlier, Output *output, const Record *record, int index,
                      bool *solved) {
    const Format *format = output->format;
    Pen pen;
    Draft given;
    bool drafted = pen_start(&pen, output, &given);
    if (drafted) {
        if (index == HEAD)
            format->write_head(pen.stream);
        else
            format->write_given(&pen, record, index);
        drafted = pen_finish(&pen);
    }
    Fit match = FOREIGN;
    if (!drafted)
        earlier->error = ENOMEM;
    else if (format == &PGN_FORMAT)
        match = pass_game(earlier, record, given, solved);
    else if ((match = pass_draft(earlier, given)) == WHOLE && index != HEAD)
        match = pass_rest_of_line(earlier, format->solved_mark, solved);
    free(given.bytes);
    return match;
}

static Fit pass_record(Source *earlier, Output *output, const Record *record, bool *solved) {
    Fit match = WHOLE;
    output->decoder.line = record->game.line;
    for (int i = earlier->taken == 0 && output->format->write_head ? HEAD : 0;
         i < entry_count(output->format, record) && match == WHOLE; i++)
        match = pass_entry(earlier, output, record, i, solved);
    return match;
}

bool pass_finished_records(Input *input, Output *output, Tally *tally, Record **next,
                           uint64_t *kept_bytes, Problem *problem) {
    struct stat file;
    if (stat(output->path, &file) != 0 && errno == ENOENT)
        return true;
    if (stat(output->path, &file) == 0 && !S_ISREG(file.st_mode))
        return fail(problem, "--resume needs an ordinary file, which %s is not", output->path);
    Source earlier;
    if (!source_open(&earlier, output->path, problem))
        return false;
    Fit match = WHOLE;
    for (bool solved = false;
         *next && (match = pass_record(&earlier, output, *next, &solved)) == WHOLE;
         solved = false) {
        *kept_bytes = earlier.taken;
        tally_record(tally, &tally->earlier, *next, solved);
        record_destroy(*next);
        *next = input_next(input);
    }
    bool is_foreign = match == FOREIGN || (!*next && source_peek(&earlier, 0) != SOURCE_END);
    if (!source_close(&earlier, problem))
        return false;
    if (earlier.dropped > 0)
        return fail(problem, "cannot resume %s: its line endings are not this program's",
                    output->path);
    return !is_foreign ||
           fail(problem,
                "cannot resume %s: from line %ld it is not the analysis of %s as %s by this "
                "version; it is left as it was",
                output->path, earlier.line, input->source.name, output->format->name);
}
