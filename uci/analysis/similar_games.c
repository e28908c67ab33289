#include "uci/analysis/similar_games.h"

#include "engine/chess/fen.h"
#include "engine/chess/notation.h"
#include "engine/chess/san.h"
#include "uci/commands/cache_text.h"

enum { SHOWN_GAMES = 3 };

typedef struct {
    const Pen *pen;
    int side; // to move in the position asked about
    int shown;
    uint64_t seen[1 + SHOWN_GAMES]; // the record's own game, and those shown
} Gallery;

// Games are told apart by their tags, which are all that a match says of its game.
static uint64_t fingerprint_of(const char *const tags[INDEXED_TAGS]) {
    const uint64_t multiplier = 0x100000001B3;
    uint64_t hash = 1;
    for (int tag = 0; tag < INDEXED_TAGS; tag++)
        for (size_t i = 0, length = strlen(tags[tag]); i <= length; i++)
            hash = (hash ^ (unsigned char)tags[tag][i]) * multiplier;
    return hash;
}

static void write_moment(const Gallery *gallery, const GameMoment *moment, int distance) {
    FILE *stream = gallery->pen->stream;
    char fen[FEN_SIZE];
    fen_write(&(Game){.board = moment->board, .ply = moment->ply}, fen);
    fprintf(stream, "{\"fen\":\"%s\",\"distance\":%d,\"reversed\":%s,\"result\":\"%s\"", fen,
            distance, moment->board.side != gallery->side ? "true" : "false",
            outcome_text(moment->outcome));
    if (moment->played != NO_MOVE)
        fprintf(stream, ",\"played\":\"%s\",\"squares\":\"%s\"",
                san_of(&moment->board, moment->played).text,
                move_to_text(moment->played, true).text);
    fputs(",\"tags\":{", stream);
    for (int tag = 0; tag < INDEXED_TAGS; tag++) {
        fprintf(stream, "%s\"%s\":", tag > 0 ? "," : "", tag_name(tag));
        json_string(stream, gallery->pen->decoder, moment->tags[tag]);
    }
    fputs("}}", stream);
}

static void consider_match(void *context, const Match *match) {
    Gallery *gallery = context;
    if (!match->game || gallery->shown == SHOWN_GAMES)
        return;
    uint64_t fingerprint = fingerprint_of(match->game->tags);
    for (int i = 0; i <= gallery->shown; i++)
        if (gallery->seen[i] == fingerprint)
            return;
    fputs(gallery->shown > 0 ? "," : "", gallery->pen->stream);
    write_moment(gallery, match->game, match->distance);
    gallery->seen[++gallery->shown] = fingerprint;
}

void write_similar_games(const Pen *pen, const Record *record, int index) {
    const char *own_tags[INDEXED_TAGS];
    for (int tag = 0; tag < INDEXED_TAGS; tag++)
        own_tags[tag] = pgn_tag(&record->game, tag_name(tag));
    const Board *board = &record->positions[index].board;
    Gallery gallery = {pen, board->side, .seen = {fingerprint_of(own_tags)}};
    // One game's successive positions can be most of the neighbours, so many are asked for.
    const int neighbours = 64;
    fputc('[', pen->stream);
    cache_nearest(pen->games, board, neighbours, pen->threads, consider_match, &gallery);
    fputc(']', pen->stream);
}
