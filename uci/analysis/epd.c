// EPD output: a line for each position.
#include "engine/chess/san.h"
#include "uci/analysis/epd_line.h"
#include "uci/analysis/format.h"

enum { MATE_CENTIPAWNS = 32767 }; // less the plies to it, as the standard has it

#define SOLVED_OPERATION " Solved \"yes\";"

static void write_first_fields(FILE *stream, const Game *game) {
    const int counters = 2;
    char fen[FEN_SIZE];
    fen_write(game, fen);
    for (int i = 0; i < counters; i++)
        *strrchr(fen, ' ') = '\0';
    fputs(fen, stream);
}

static bool is_written_anew(Word opcode) {
    static const char *const OPCODES[] = {"bm", "ce", "acd", "acn", "pv", "Solved"};
    for (size_t i = 0; i < sizeof OPCODES / sizeof OPCODES[0]; i++)
        if (word_is(opcode, OPCODES[i]))
            return true;
    return false;
}

static void write_operation(FILE *stream, Word opcode, Word operands) {
    bool in_quotes = false; // left open, they would take in what follows
    for (int i = 0; i < operands.length; i++)
        in_quotes ^= operands.text[i] == '"';
    fprintf(stream, " %.*s%s%.*s%s;", opcode.length, opcode.text, operands.length ? " " : "",
            operands.length, operands.text, in_quotes ? "\"" : "");
}

// As a string, since other programs cannot know that a private opcode takes moves.
static void write_given_moves(FILE *stream, Word moves) {
    fputs(" " GIVEN_BEST_MOVE " \"", stream);
    for (int i = 0; i < moves.length; i++)
        if (moves.text[i] != '"')
            fputc(moves.text[i], stream);
    fputs("\";", stream);
}

static void write_users_operations(FILE *stream, const Record *record) {
    const char *cursor = record->operations;
    for (EpdOperation operation; epd_next_operation(&cursor, &operation);) {
        Word opcode = {operation.opcode, operation.opcode_length};
        Word operands = {operation.operands, operation.operands_length};
        if (word_is(opcode, "bm") && !was_tested_before(record))
            write_given_moves(stream, operands);
        else if (!is_written_anew(opcode))
            write_operation(stream, opcode, operands);
    }
}

static void write_given(const Pen *pen, const Record *record, int index) {
    Game game = game_at(record, index);
    write_first_fields(pen->stream, &game);
    if (game.board.halfmoves > 0 && !epd_operands(record, "hmvc").text)
        fprintf(pen->stream, " hmvc %d;", game.board.halfmoves);
    if (game.ply > 1 && !epd_operands(record, "fmvn").text)
        fprintf(pen->stream, " fmvn %d;", game.ply / 2 + 1);
    if (record->operations)
        write_users_operations(pen->stream, record);
    else
        fprintf(pen->stream, " id \"game %ld, ply %d\";", record->game.number, index);
    if (has_played_move(record, index) && record->game.moves[index] != NO_MOVE)
        fprintf(pen->stream, " sm %s;", san_of(&game.board, record->game.moves[index]).text);
    fputs(" ce ", pen->stream);
}

static int centipawns_of(ShownScore evaluation) {
    if (!evaluation.is_mate)
        return evaluation.value;
    return evaluation.value > 0 ? MATE_CENTIPAWNS - (2 * evaluation.value - 1)
                                : -MATE_CENTIPAWNS - 2 * evaluation.value;
}

static void write_found(const Pen *pen, const Record *record, int index) {
    const Position *position = &record->positions[index];
    fprintf(pen->stream, "%d; acd %d; acn %llu;", centipawns_of(evaluation_of(position)),
            position->depth, (unsigned long long)position->nodes);
    if (position->line_count > 0) {
        fprintf(pen->stream, " bm %s; pv", san_of(&position->board, best_move(position)).text);
        write_san_line(pen->stream, &position->board, &position->lines[0], MAX_PLY);
        fputc(';', pen->stream);
    }
    if (record->is_test)
        fputs(is_solved(record) ? SOLVED_OPERATION : " Solved \"no\";", pen->stream);
    fputc('\n', pen->stream);
}

const Format EPD_FORMAT = {.name = "epd",
                           .has_entry_a_position = true,
                           .write_given = write_given,
                           .write_found = write_found,
                           .solved_mark = SOLVED_OPERATION};
