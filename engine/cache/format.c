#include "engine/cache/format.h"

#include <stdlib.h>

#include "engine/cache/game_heads.h"
#include "engine/cache/mirror.h"
#include "engine/chess/fen.h"

enum { LINE_HEAD_BYTES = 6, GAME_HEAD_BYTES = POSITION_BYTES + 5, MOVE_BYTES = 2 };
enum { MAX_STORED_PLY = 1 << 24 };

// ---- Positions, always with the side to move as White

static uint8_t *put_placement(uint8_t *out, const Board *board) {
    Placement placement = placement_of(board);
    for (int plane = 0; plane < PLANES; plane++)
        out = put_number(out, placement.planes[plane], sizeof(Bitboard));
    return out;
}

static uint8_t *put_position(uint8_t *out, const Board *board, int ply) {
    Board normal = board_for_side(board, WHITE);
    out = put_placement(out, &normal);
    out = put_number(out, normal.castling, 2);
    out = put_number(out, normal.passant, 1);
    out = put_number(out, board->side, 1);
    out = put_number(out, board->halfmoves, 2);
    return put_number(out, (uint32_t)ply, 4);
}

uint64_t analysis_key(const Board *board, int band) {
    uint8_t bytes[POSITION_BYTES];
    put_position(bytes, board, 0);
    return frozen_hash((Bytes){bytes, KEYED_BYTES}, (uint64_t)band);
}

bool row_is_comparison(const Row *row) {
    const size_t count_offset = KEYED_BYTES + 1; // past the side to move
    if (row->head.size < POSITION_BYTES)
        return false;
    int band = count_band((int)number_at(row->head.data + count_offset, 2));
    return row->key != frozen_hash((Bytes){row->head.data, KEYED_BYTES}, (uint64_t)band);
}

// The FEN parser knows what a legal position is, and fills in who may capture en passant.
static bool complete_board(Board *board) {
    Bitboard kings = type_pieces(board, KING), black = board->planes[BLACK_PLANE];
    if (type_pieces(board, PIECE_TYPES) || (black & ~occupied_squares(board)) || !(kings & black) ||
        !(kings & ~black) || board->passant >= SQUARES || bit_count(board->castling) > 4)
        return false;
    ParsedFen parsed;
    if (!fen_parse(fen_at_ply(board, 0).text, true, &parsed, &(Problem){0}) || parsed.repair)
        return false;
    parsed.game.board.halfmoves = board->halfmoves;
    *board = parsed.game.board;
    return true;
}

static bool take_position(Bytes *in, Board *board, int *ply) {
    Board normal = {.side = WHITE};
    for (int plane = 0; plane < PLANES; plane++)
        normal.planes[plane] = take_number(in, sizeof(Bitboard));
    normal.castling = (uint16_t)take_number(in, 2);
    normal.passant = (uint8_t)take_number(in, 1);
    uint64_t side = take_number(in, 1);
    normal.halfmoves = (uint16_t)take_number(in, 2);
    *ply = (int)(take_number(in, 4) % MAX_STORED_PLY);
    if (!in->data || side > BLACK || !complete_board(&normal))
        return false;
    *board = board_for_side(&normal, (int)side);
    return true;
}

static bool play_if_legal(Board *board, Move move) {
    if (!is_legal(board, find_checks(board), find_threats(board), move))
        return false;
    *board = board_after(board, move);
    return true;
}

// ---- Rows

static PackedRow *new_packed(StoreTable table, size_t head_bytes, size_t body_bytes) {
    PackedRow *packed = malloc(sizeof *packed + head_bytes + body_bytes + 2 * SEAL_BYTES);
    if (packed)
        *packed = (PackedRow){.table = table};
    return packed;
}

// The seals cover the row's other columns too.
static uint64_t seed_of(const Row *row) {
    uint64_t seed = frozen_mix(frozen_mix(row->key, row->network), row->nodes);
    return frozen_mix(frozen_mix(seed, (uint32_t)row->lines), (uint32_t)row->depth);
}

static uint8_t *put_bytes(uint8_t *out, Bytes bytes) {
    if (bytes.size > 0)
        memcpy(out, bytes.data, bytes.size);
    return out + bytes.size;
}

PackedRow *pack_row(StoreTable table, const Row *row) {
    PackedRow *packed = new_packed(table, row->head.size, row->body.size);
    if (!packed)
        return NULL;
    uint8_t *body = put_bytes(packed->bytes, row->head);
    put_bytes(body, row->body);
    packed->row = *row;
    packed->row.head.data = packed->bytes;
    packed->row.body.data = body;
    return packed;
}

bool row_is_sealed(StoreTable table, const Row *row) {
    bool may_lack_body = table == ANALYSIS_TABLE && row->body.size == 0;
    return unsealed(row->head, seed_of(row)).data &&
           (may_lack_body || unsealed(row->body, seed_of(row)).data);
}

Bytes placements_in_row(StoreTable table, const Row *row) {
    Bytes bytes = unsealed(table == GAME_TABLE ? row->body : row->head, seed_of(row));
    if (bytes.size < PLACEMENT_BYTES || (table == GAME_TABLE && bytes.size % PLACEMENT_BYTES != 0))
        return (Bytes){0};
    return table == GAME_TABLE ? bytes : (Bytes){bytes.data, PLACEMENT_BYTES};
}

// ---- Analysis

static uint8_t *put_line(uint8_t *out, const Line *line, bool mirrored) {
    out = put_number(out, (uint16_t)line->score, 2);
    out = put_number(out, line->bound, 1);
    out = put_number(out, line->depth, 1);
    out = put_number(out, line->selective_depth, 1);
    out = put_number(out, (uint8_t)line->length, 1);
    for (int i = 0; i < line->length; i++)
        out = put_number(out, move_mirrored_if(mirrored, line->moves[i]), MOVE_BYTES);
    return out;
}

static bool take_line(Bytes *in, const Board *root, Line *line) {
    line->score = (int16_t)take_number(in, 2);
    line->bound = (uint8_t)take_number(in, 1);
    line->depth = (uint8_t)take_number(in, 1);
    line->selective_depth = (uint8_t)take_number(in, 1);
    line->length = (int16_t)take_number(in, 1);
    line->effort = EFFORT_UNKNOWN;
    bool valid = line->length >= 1 && line->length <= MAX_PLY && line->bound <= BOUND_EXACT &&
                 line->depth <= MAX_DEPTH && abs_int(line->score) <= SCORE_MATE;
    Board board = *root;
    for (int i = 0; valid && i < line->length; i++) {
        line->moves[i] = move_mirrored_if(root->side == BLACK, (Move)take_number(in, MOVE_BYTES));
        valid = play_if_legal(&board, line->moves[i]);
    }
    return valid;
}

PackedRow *pack_analysis(const StoredAnalysis *analysis) {
    size_t head_bytes = POSITION_BYTES;
    for (int i = 0; i < analysis->line_count; i++)
        head_bytes += LINE_HEAD_BYTES + MOVE_BYTES * (size_t)analysis->lines[i].length;
    PackedRow *packed = new_packed(ANALYSIS_TABLE, head_bytes, analysis->tree.size);
    if (!packed)
        return NULL;
    Row *row = &packed->row;
    *row = (Row){.key = analysis_key(&analysis->board, count_band(analysis->board.halfmoves)) +
                        analysis->comparison,
                 .network = analysis->network,
                 .lines = analysis->line_count,
                 .depth = analysis->depth,
                 .nodes = analysis->nodes};
    uint8_t *out = put_position(packed->bytes, &analysis->board, analysis->ply);
    for (int i = 0; i < analysis->line_count; i++)
        out = put_line(out, &analysis->lines[i], analysis->board.side == BLACK);
    row->head = sealed(packed->bytes, out, seed_of(row));
    uint8_t *body = packed->bytes + row->head.size;
    if (analysis->tree.size > 0)
        row->body = sealed(body, put_bytes(body, analysis->tree), seed_of(row));
    return packed;
}

bool unpack_analysis(const Row *row, StoredAnalysis *analysis, Line lines[MAX_LINES]) {
    Bytes in = unsealed(row->head, seed_of(row));
    *analysis = (StoredAnalysis){.network = row->network,
                                 .depth = row->depth,
                                 .nodes = row->nodes,
                                 .line_count = row->lines,
                                 .lines = lines,
                                 .tree = unsealed(row->body, seed_of(row))};
    bool valid = take_position(&in, &analysis->board, &analysis->ply) && row->lines >= 1 &&
                 row->lines <= MAX_LINES && row->depth >= 1 && row->depth <= MAX_DEPTH &&
                 (analysis->tree.data || row->body.size == 0);
    for (int i = 0; valid && i < row->lines; i++) {
        valid = take_line(&in, &analysis->board, &lines[i]);
        for (int earlier = 0; valid && earlier < i; earlier++)
            valid = lines[earlier].moves[0] != lines[i].moves[0];
    }
    return valid && in.data && in.size == 0;
}

// ---- Games

PackedRow *pack_game(const IndexedGame *game) {
    size_t moves = (size_t)game->move_count, head_bytes = GAME_HEAD_BYTES + MOVE_BYTES * moves;
    for (int tag = 0; tag < INDEXED_TAGS; tag++)
        head_bytes += strlen(game->tags[tag]) + 1;
    PackedRow *packed = new_packed(GAME_TABLE, head_bytes, (moves + 1) * PLACEMENT_BYTES);
    if (!packed)
        return NULL;
    uint8_t *out = put_position(packed->bytes, &game->start, game->start_ply);
    out = put_number(out, (uint8_t)game->outcome, 1);
    out = put_number(out, moves, 4);
    for (size_t i = 0; i < moves; i++)
        out = put_number(out, game->moves[i], MOVE_BYTES);
    for (int tag = 0; tag < INDEXED_TAGS; tag++)
        out =
            put_bytes(out, (Bytes){(const uint8_t *)game->tags[tag], strlen(game->tags[tag]) + 1});
    Row *row = &packed->row;
    row->key = frozen_hash((Bytes){packed->bytes, head_bytes}, 0);
    row->head = sealed(packed->bytes, out, seed_of(row));

    uint8_t *body = packed->bytes + row->head.size;
    Board board = game->start;
    out = put_placement(body, &board);
    for (size_t i = 0; i < moves; i++) {
        board = board_after(&board, game->moves[i]);
        out = put_placement(out, &board);
    }
    row->body = sealed(body, out, seed_of(row));
    return packed;
}

static const char *take_text(Bytes *in) {
    const uint8_t *start = in->data, *end = start ? memchr(start, '\0', in->size) : NULL;
    *in = end ? (Bytes){end + 1, in->size - (size_t)(end + 1 - start)} : (Bytes){0};
    return (const char *)start;
}

static bool take_start(Bytes *in, HeadReader *reader) {
    if (in->size < POSITION_BYTES)
        return false;
    if (reader->has_start && memcmp(in->data, reader->start_bytes, POSITION_BYTES) == 0) {
        *in = (Bytes){in->data + POSITION_BYTES, in->size - POSITION_BYTES};
        return true;
    }
    memcpy(reader->start_bytes, in->data, POSITION_BYTES);
    reader->has_start = take_position(in, &reader->game.start, &reader->game.start_ply);
    return reader->has_start;
}

bool unpack_game_head(const Row *row, HeadReader *reader) {
    GameHead *game = &reader->game;
    Bytes in = unsealed(row->head, seed_of(row));
    if (!take_start(&in, reader))
        return false;
    game->id = row->id;
    game->outcome = (int)take_number(&in, 1);
    uint64_t moves = take_number(&in, 4);
    if (game->outcome >= OUTCOMES || moves * MOVE_BYTES > in.size)
        return false;
    game->move_count = (int)moves;
    game->moves = in.data;
    in = (Bytes){in.data + moves * MOVE_BYTES, in.size - moves * MOVE_BYTES};
    for (int tag = 0; tag < INDEXED_TAGS; tag++)
        game->tags[tag] = take_text(&in);
    return in.data && in.size == 0;
}

bool unpack_moment(const Row *row, uint32_t moves_played, GameMoment *moment) {
    HeadReader reader = {0};
    const GameHead *game = &reader.game;
    if (!unpack_game_head(row, &reader) || moves_played > (uint32_t)game->move_count)
        return false;
    *moment = (GameMoment){
        .outcome = game->outcome, .board = game->start, .ply = game->start_ply + (int)moves_played};
    memcpy(moment->tags, game->tags, sizeof moment->tags);
    Board board = game->start;
    for (int i = 0; i < game->move_count; i++) {
        if (!play_if_legal(&board, head_move(game, i)))
            return false;
        if ((uint32_t)i < moves_played)
            moment->board = board;
        else if ((uint32_t)i == moves_played)
            moment->played = head_move(game, i);
    }
    return true;
}
