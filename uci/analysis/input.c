#include "uci/analysis/input.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/chess/pgn_tokens.h"
#include "engine/chess/san.h"
#include "uci/analysis/epd_line.h"
#include "uci/analysis/evaluation_comments.h"
#include "uci/analysis/output.h"
#include "uci/commands/position_file.h"
#include "uci/lines.h"

enum { SNIFFED_LINE_BYTES = 256 };

static bool starts_with_first_move(const char *text) {
    return strncmp(text, "1.", 2) == 0 && san_has_shape(word_before(text + 2, WHITE_SPACE));
}

// Unlike a path or a banner, which may have as many slashes.
static bool starts_with_rank(const char *text) {
    text += *text == '"';
    size_t length = strspn(text, "12345678PNBRQKpnbrqk");
    return length > 0 && text[length] == '/';
}

// The first line that is plainly one or the other decides; those before it are a title.
static bool holds_pgn(Source *source) {
    bool has_damaged_board = false;
    for (size_t at = 0; source_peek(source, at) != SOURCE_END; at++) {
        char line[SNIFFED_LINE_BYTES] = "";
        if (source_has(source, at, BYTE_ORDER_MARK))
            at += strlen(BYTE_ORDER_MARK);
        if (pgn_starts_tag(source, at))
            return true;
        for (size_t length = 0; source_peek(source, at) > 0 && source_peek(source, at) != '\n';
             at++)
            if (length < sizeof line - 1)
                line[length++] = (char)source_peek(source, at);
        const char *text = line + strspn(line, WHITE_SPACE);
        if (starts_with_first_move(text))
            return true;
        line[text - line + strcspn(text, WHITE_SPACE)] = '\0';
        if (is_blank_or_comment(text) || looks_like_title(text))
            continue;
        if (starts_with_rank(text))
            return false;
        has_damaged_board = true;
    }
    return !has_damaged_board;
}

static void start_reading(Input *input) {
    input->is_pgn = holds_pgn(&input->source);
    input->entries = input->bad = 0;
    input->delivered = 0;
}

typedef enum { ENTRY_GOOD, ENTRY_BAD, ENTRY_NONE } Entry;

static Entry read_game(Input *input, Record *record, Problem *problem) {
    PgnReader reader = {&input->source, input->notices, input->plan.chess960, input->entries};
    PgnStatus status = pgn_read(&reader, &record->game, problem);
    if (status == PGN_GAME && input->plan.drops_evaluations)
        drop_evaluations(&record->game);
    return status == PGN_GAME ? ENTRY_GOOD : status == PGN_BAD_GAME ? ENTRY_BAD : ENTRY_NONE;
}

// A copy of the next line, or of its start if it is too long. Null at the end of the input.
static char *take_line(Source *source, bool *too_long) {
    if (source_has(source, 0, BYTE_ORDER_MARK))
        source_skip(source, strlen(BYTE_ORDER_MARK));
    if (source_peek(source, 0) == SOURCE_END)
        return NULL;
    size_t length = source_line_length(source, MAX_LINE_BYTES + 1);
    char *text = calloc(length + 1, 1);
    if (!text) {
        source->error = ENOMEM;
        return NULL;
    }
    for (size_t i = 0; i < length; i++)
        text[i] = source_bytes(source)[i] ? source_bytes(source)[i] : ' ';
    *too_long = length > MAX_LINE_BYTES;
    source_skip_line(source);
    return text;
}

// Passes over blank lines, comments, and a title above the first position.
static char *take_position_line(Input *input, long *number, bool *too_long) {
    for (long title_line = 0;;) {
        *number = input->source.line;
        char *text = take_line(&input->source, too_long);
        if (text && !is_blank_or_comment(text) && input->entries == 0 && looks_like_title(text)) {
            title_line = *number;
        } else if (!text || !is_blank_or_comment(text)) {
            if (title_line > 0 && input->notices)
                report_title(input->source.name, title_line);
            return text;
        }
        free(text);
    }
}

static Entry read_position(Input *input, Record *record, Problem *problem) {
    bool too_long = false;
    char *text = take_position_line(input, &record->game.line, &too_long);
    if (!text)
        return ENTRY_NONE;
    record->game.number = input->entries + 1;
    const char *repair = NULL, *name = input->source.name;
    Problem cause;
    bool good = too_long ? fail(&cause, "the line is longer than %d bytes", MAX_LINE_BYTES)
                         : epd_line_read(text, input->plan.chess960, record, &repair, &cause);
    free(text);
    if (!good)
        fail(problem, "%s, line %ld: %s", name, record->game.line, cause.text);
    else if (repair && input->notices)
        fprintf(input->notices, "%s, line %ld: dropped %s\n", name, record->game.line, repair);
    return good ? ENTRY_GOOD : ENTRY_BAD;
}

static Entry read_entry(Input *input, Record *record, Problem *problem) {
    Source *source = &input->source;
    Entry entry = !record         ? ENTRY_NONE
                  : input->is_pgn ? read_game(input, record, problem)
                                  : read_position(input, record, problem);
    if (!record || (entry == ENTRY_GOOD && !record_lay_out(record, input->plan.lines)))
        source->error = ENOMEM;
    return source->error ? ENTRY_NONE : entry; // what an error cut short is no record
}

Record *input_next(Input *input) {
    for (;;) {
        Record *record = calloc(1, sizeof *record);
        Problem cause;
        Entry entry = read_entry(input, record, &cause);
        input->entries += entry != ENTRY_NONE;
        if (entry == ENTRY_GOOD) {
            record->input_bytes = input->source.taken + input->source.dropped - input->delivered;
            input->delivered += record->input_bytes;
            return record;
        }
        record_destroy(record);
        if (entry == ENTRY_NONE)
            return NULL;
        input->bad++;
        if (input->notices)
            fprintf(input->notices, "%s\n", cause.text);
    }
}

static int open_temporary_file(void) {
    FILE *file = tmpfile();
    int descriptor = file ? dup(fileno(file)) : -1;
    if (file)
        fclose(file);
    return descriptor;
}

static bool copy_rest(Source *source, int copy) {
    while (source_peek(source, 0) != SOURCE_END) {
        size_t count = source->end - source->next;
        if (write_fully(copy, source_bytes(source), count) < count)
            return false;
        source_skip(source, count);
    }
    return true;
}

// Replaces the source with one that reads `descriptor` from `offset`.
static bool read_again(Input *input, int descriptor, off_t offset, Problem *problem) {
    if (!source_close(&input->source, problem)) {
        close(descriptor);
        return false;
    }
    lseek(descriptor, offset, SEEK_SET);
    return source_adopt(&input->source, descriptor, input->source.name, problem);
}

static bool spool(Input *input, Problem *problem) {
    int copy = open_temporary_file();
    if (copy < 0 || !copy_rest(&input->source, copy)) {
        fail(problem, "--time needs a temporary copy of %s: %s", input->source.name,
             strerror(errno));
        if (copy >= 0)
            close(copy);
        source_close(&input->source, problem);
        return false;
    }
    input->size = input->source.taken;
    return read_again(input, copy, 0, problem);
}

static bool count_positions(Input *input, Problem *problem) {
    if (!S_ISREG(input->identity.st_mode) && !spool(input, problem))
        return false;
    Source *source = &input->source;
    start_reading(input);
    for (Record *record; (record = input_next(input)); record_destroy(record))
        input->position_count += (uint64_t)record->position_count;
    // Standard input may have been open somewhere in the middle of a file.
    off_t start = lseek(source->descriptor, 0, SEEK_CUR) - (off_t)(source->taken + source->dropped);
    return read_again(input, dup(source->descriptor), start, problem);
}

bool input_open(Input *input, const InputPlan *plan, Problem *problem) {
    *input = (Input){.plan = *plan};
    if (!source_open(&input->source, plan->path, problem))
        return false;
    if (fstat(input->source.descriptor, &input->identity) == 0 && S_ISREG(input->identity.st_mode))
        input->size = (uint64_t)input->identity.st_size;
    if (plan->count_first && !count_positions(input, problem))
        return false;
    input->notices = stderr;
    start_reading(input);
    return true;
}

bool input_close(Input *input, Problem *problem) {
    return source_close(&input->source, problem);
}
