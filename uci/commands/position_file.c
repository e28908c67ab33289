#include "uci/commands/position_file.h"

#include "engine/chess/words.h"
#include "uci/lines.h"

// A board has seven slashes. A line with several is a damaged position, not a title.
static bool looks_like_title(const char *text) {
    const int most_slashes = 3;
    int slashes = 0;
    for (; *text; text++)
        slashes += *text == '/';
    return slashes <= most_slashes;
}

static bool visit_line(const LineReader *reader, const PositionVisitor *visitor, Problem *problem) {
    ParsedFen position;
    if (reader->too_long)
        return fail(problem, "the line is longer than %d bytes", MAX_LINE_BYTES);
    if (!fen_parse(reader->text, visitor->chess960, &position, problem))
        return false;
    if (position.repair)
        fprintf(stderr, "%s, line %ld: dropped %s\n", reader->name, reader->number,
                position.repair);
    return visitor->visit(visitor->context, &position, reader->number, problem);
}

bool read_position_file(const char *path, const PositionVisitor *visitor, Problem *problem) {
    LineReader reader;
    if (!lines_open(&reader, path, problem))
        return false;
    Problem cause;
    bool good = true, any = false;
    while (good && lines_next(&reader)) {
        Word first = word_before(reader.text, WHITE_SPACE);
        if (first.length == 0 || first.text[0] == '#' || (!any && looks_like_title(reader.text)))
            continue;
        any = true;
        good = visit_line(&reader, visitor, &cause) ||
               fail(problem, "%s, line %ld: %s", reader.name, reader.number, cause.text);
    }
    if (good && !any)
        good = fail(problem, "%s holds no position as FEN or EPD text in UTF-8", reader.name);
    return lines_close(&reader, problem) && good;
}
