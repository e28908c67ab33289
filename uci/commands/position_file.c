#include "uci/commands/position_file.h"

#include "engine/chess/positions/reader.h"
#include "engine/files/text_file.h"
#include "uci/protocol/parse.h"

#define EXPECTED_TEXT "expected FEN or EPD lines, or a table with a FEN column"

static bool visit_text(PositionReader *reader, const PositionVisitor *visitor, Problem *problem) {
    ParsedFen position;
    Problem cause;
    for (PositionStatus status;
         (status = position_read(reader, &position, problem)) != POSITIONS_END;) {
        if (status == POSITION_BAD)
            return false;
        if (!visitor->visit(visitor->context, &position, reader->line, &cause))
            return fail(problem, "%s, line %ld: %s", reader->source->name, reader->line,
                        cause.text);
    }
    return true;
}

bool read_position_file(const char *path, const PositionVisitor *visitor, Problem *problem) {
    Source source;
    TextFile *file = text_file_open(&source, path, stderr, problem);
    if (!file)
        return false;
    bool good = true, has_positions = false;
    while (good && text_file_next(file)) {
        PositionReader reader = {&source, stderr, visitor->chess960};
        if (kind_of_text(&source) != TEXT_GAMES)
            good = visit_text(&reader, visitor, problem);
        position_reader_release(&reader);
        has_positions |= reader.entries > 0;
        if (reader.entries == 0 && text_file_is_member(file) && !source.error)
            print_escaped(stderr, "%s holds no position, and is passed over", source.name);
    }
    return text_file_close(file, problem) && good &&
           (has_positions ||
            fail(problem, "%s holds no position (" EXPECTED_TEXT ")", name_of_path(path)));
}

bool read_fen_flag(const char *value, bool chess960, Game *game, Problem *problem) {
    const char *repair = NULL;
    Problem cause;
    if (!parse_game(value, chess960, game, &repair, &cause))
        return fail(problem, "--fen: %s%s", cause.text,
                    strchr(value, ' ') ? "" : " (a FEN needs quotes)");
    if (repair)
        print_escaped(stderr, "--fen: dropped %s", repair);
    return true;
}
