// Analysis and games as the blobs of a row; docs/cache.md gives the layout. A file may come from
// anywhere, so whatever is read is checked: lengths, checksums, and that boards and moves are
// legal.
#pragma once

#include "engine/cache/bytes.h"
#include "engine/cache/distance.h"
#include "engine/search/root.h"

enum { PLACEMENT_BYTES = 32, KEYED_BYTES = PLACEMENT_BYTES + 3, POSITION_BYTES = KEYED_BYTES + 7 };

// The result of one search.
typedef struct {
    Board board;
    int ply;          // of the game, for the move number
    uint32_t network; // its checksum
    int depth;        // finished by all lines
    uint64_t nodes;
    int line_count;
    const Line *lines;   // the best first
    Bytes tree;          // see tree.h; may be empty
    uint64_t comparison; // for packing: added to the key. 0 if the lines are the best ones
} StoredAnalysis;

enum { TAG_WHITE, TAG_BLACK, TAG_EVENT, TAG_SITE, TAG_DATE, TAG_ROUND, INDEXED_TAGS };
enum { OUTCOME_UNKNOWN, OUTCOME_WHITE_WON, OUTCOME_DRAWN, OUTCOME_BLACK_WON, OUTCOMES };

typedef struct {
    const char *tags[INDEXED_TAGS]; // never null; bytes as in the PGN file, in any encoding
    int outcome;
    Board start;
    int start_ply;
    const Move *moves;
    int move_count;
} IndexedGame;

// A position in an indexed game.
typedef struct {
    const char *tags[INDEXED_TAGS];
    int outcome;
    Board board;
    int ply;
    Move played; // NO_MOVE at the end of the game
} GameMoment;

// A row that owns its blobs, and can wait in a list. free() it.
typedef struct PackedRow {
    struct PackedRow *next;
    StoreTable table;
    Row row;
    uint8_t bytes[];
} PackedRow;

// These return null if memory is short.
PackedRow *pack_analysis(const StoredAnalysis *analysis);
PackedRow *pack_game(const IndexedGame *game);
PackedRow *pack_row(StoreTable table, const Row *row);

// Scores do not hold at a distant fifty-move count, so each band of counts has its own rows.
static inline int count_band(int halfmoves) {
    const int counts_per_band = 11;
    return halfmoves / counts_per_band;
}

// The same with the colours reversed, and whatever the board's own counter says.
uint64_t analysis_key(const Board *board, int band);

// Whether an intact row of analysis weighs one given move against the rest. It then tells nothing
// of the position's best lines, and only the review that asks the same again may find it.
bool row_is_comparison(const Row *row);

bool row_is_sealed(StoreTable table, const Row *row);

// What these two give points into the row, and into `lines`. They return false for a damaged row.
bool unpack_analysis(const Row *row, StoredAnalysis *analysis, Line lines[MAX_LINES]);
bool unpack_moment(const Row *row, uint32_t moves_played, GameMoment *moment);

// A row's placements, back to back; null bytes if it is damaged.
Bytes placements_in_row(StoreTable table, const Row *row);

INLINE Placement unpack_placement(const uint8_t *bytes) {
    Placement placement;
    UNROLLED
    for (int plane = 0; plane < PLANES; plane++)
        placement.planes[plane] = number_at(bytes + plane * sizeof(Bitboard), sizeof(Bitboard));
    return placement;
}
