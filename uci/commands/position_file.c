#include "uci/commands/position_file.h"

#include "engine/chess/words.h"
#include "uci/lines.h"

// A board has seven slashes. A line with several is a damaged position, not a title, unless it
// has a web address and no side to move.
bool looks_like_title(const char *text) {
    const int most_slashes = 3;
    if (strstr(text, "://") && !strstr(text, " w ") && !strstr(text, " b "))
        return true;
    int slashes = 0;
    for (; *text; text++)
        slashes += *text == '/';
    return slashes <= most_slashes;
}

#define FILE_FORMAT "FEN or EPD text in UTF-8, one position a line"

static bool parse_line(const LineReader *reader, bool chess960, bool is_first, ParsedFen *position,
                       Problem *problem) {
    Problem cause;
    if (reader->too_long)
        return fail(problem, "the line is longer than %d bytes", MAX_LINE_BYTES);
    if (!fen_parse(reader->text, chess960, position, &cause))
        return fail(problem, "%s%s", cause.text, is_first ? " (expected " FILE_FORMAT ")" : "");
    if (position->repair)
        fprintf(stderr, "%s, line %ld: dropped %s\n", reader->name, reader->number,
                position->repair);
    return true;
}

bool is_blank_or_comment(const char *text) {
    Word first = word_before(text, WHITE_SPACE);
    return first.length == 0 || first.text[0] == '#';
}

static bool next_entry(LineReader *reader) {
    bool found = lines_next(reader);
    while (found && is_blank_or_comment(reader->text))
        found = lines_next(reader);
    return found;
}

// What is passed over is said, since it could have been meant as a position.
void report_title(const char *file_name, long last_line) {
    fprintf(stderr, "%s: the text up to line %ld is taken for a title\n", file_name, last_line);
}

static bool find_first_position(LineReader *reader, Problem *problem) {
    long title_line = 0;
    while (next_entry(reader)) {
        if (looks_like_title(reader->text)) {
            title_line = reader->number;
            continue;
        }
        if (title_line > 0)
            report_title(reader->name, title_line);
        return true;
    }
    return fail(problem, "%s holds no position (expected " FILE_FORMAT ")", reader->name);
}

static bool visit_positions(LineReader *reader, const PositionVisitor *visitor, Problem *problem) {
    for (bool is_first = true; is_first || next_entry(reader); is_first = false) {
        ParsedFen position;
        Problem cause;
        if (!parse_line(reader, visitor->chess960, is_first, &position, &cause) ||
            !visitor->visit(visitor->context, &position, reader->number, &cause))
            return fail(problem, "%s, line %ld: %s", reader->name, reader->number, cause.text);
    }
    return true;
}

bool read_position_file(const char *path, const PositionVisitor *visitor, Problem *problem) {
    LineReader reader;
    if (!lines_open(&reader, path, problem))
        return false;
    bool good = find_first_position(&reader, problem) && visit_positions(&reader, visitor, problem);
    return lines_close(&reader, problem) && good;
}
