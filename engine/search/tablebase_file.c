// A file has up to eight parts, one for each side to move and file of the leading pawn. A part is a
// long run of values, one a position, packed into blocks as Huffman codes of symbols. A symbol is a
// value or a pair of symbols. The format says three times how many values there are: in the index,
// in the blocks' counts and in the codes themselves. Damage shows as a disagreement.
#include "engine/search/tablebase_file.h"

#include <endian.h>
#include <string.h>

enum { FULLY_CHECKED_PIECES = 4, SAMPLES_PER_FILE = 8 }; // larger tables are only sampled

enum { ALIGNMENT = 64, CHECKSUM_BYTES = 16, MAGIC_BYTES = 4, INDEX_ENTRY_BYTES = 6 };
enum { PAWN_FILES = 4, PAWN_RANKS = 6, PAWN_SQUARES = 48, MAX_PARTS = 2 * PAWN_FILES };
enum { KING_PAIR_PLACEMENTS = 462, TRIPLE_PLACEMENTS = 31332 };
enum { BOTH_SIDES_FLAG = 1, MAPPED_FLAG = 2, WIDE_MAP_FLAG = 16, CONSTANT_FLAG = 128 };
enum { MAPS_PER_PART = 4, MAX_WDL_VALUE = 4 };
enum { NO_SYMBOL = 4095, SYMBOL_BYTES = 3, MAX_SYMBOL_VALUES = 256, MAX_BLOCK_VALUES = 65536 };
enum { MAX_CODE_BITS = 32, MAX_BLOCK_SHIFT = 16, MAX_INDEX_SHIFT = 31 };

static const uint32_t MAGIC[FILE_KINDS] = {[WDL_FILE] = 0x5D23E871, [DTZ_FILE] = 0xA50C66D7};

typedef struct {
    uint64_t positions;
    int flags, block_shift, index_shift, shortest_code, longest_code, symbol_count;
    uint64_t index_entries, blocks, counted_blocks; // the counts go on past the last block
    const uint8_t *first_symbols, *symbols, *index, *counts, *data;
    uint64_t lowest_codes[MAX_CODE_BITS + 1]; // of each length, in the top bits
    uint16_t symbol_values[NO_SYMBOL];        // how many each stands for
} Part;

typedef struct {
    const uint8_t *bytes;
    uint64_t size, offset; // an offset beyond the size means that the file ended too soon
    const Material *material;
    int kind, part_count;
    Part parts[MAX_PARTS];
} Reader;

static uint32_t little_endian(const uint8_t *bytes, int width) {
    uint32_t number = 0;
    while (width-- > 0)
        number = number << 8 | bytes[width];
    return number;
}

static bool has_overrun(const Reader *reader) {
    return reader->offset > reader->size;
}

// Returns null if the file has fewer bytes left.
static const uint8_t *take_bytes(Reader *reader, uint64_t count) {
    reader->offset += count;
    return has_overrun(reader) ? NULL : reader->bytes + reader->offset - count;
}

static uint32_t take_number(Reader *reader, int width) {
    const uint8_t *bytes = take_bytes(reader, (uint64_t)width);
    return bytes ? little_endian(bytes, width) : 0;
}

static void align(Reader *reader, uint64_t multiple) {
    reader->offset += -reader->offset & (multiple - 1);
}

// ---- The order of the pieces, from which the number of positions follows

static uint64_t choose(int from, int count) {
    uint64_t ways = 1;
    for (int i = 0; i < count; i++)
        ways = ways * (uint64_t)max_int(from - i, 0) / (uint64_t)(i + 1);
    return ways;
}

static int count_of(const Material *material, int piece) {
    int type = piece & ((1 << BLACK_PLANE) - 1);
    return type < PIECE_TYPES ? material->counts[piece >> BLACK_PLANE][type] : 0;
}

static int sides_with_pawns(const Material *material) {
    return (material->counts[WHITE][PAWN] > 0) + (material->counts[BLACK][PAWN] > 0);
}

static bool has_only_lone_kings(const Material *material) {
    for (int type = PAWN; type < KING; type++)
        if (material->counts[WHITE][type] == 1 || material->counts[BLACK][type] == 1)
            return false;
    return true;
}

static bool lists_material(const Material *material, const int *pieces) {
    for (int i = 0; i < material->pieces; i++) {
        int alike = 0;
        for (int j = 0; j < material->pieces; j++)
            alike += pieces[j] == pieces[i];
        if (alike != count_of(material, pieces[i]))
            return false;
    }
    return true;
}

// The other pawns stand no nearer an edge than the leading one, and on its file no further back.
static uint64_t leading_pawn_placements(int pawns, int file) {
    uint64_t placements = 0;
    for (int rank = 0; rank < PAWN_RANKS; rank++)
        placements += choose(PAWN_SQUARES - 1 - 2 * (file * PAWN_RANKS + rank), pawns - 1);
    return placements;
}

static uint64_t count_positions(const Material *material, const int *pieces, int file) {
    int pawn_sides = sides_with_pawns(material), kings_lead = has_only_lone_kings(material);
    int placed = pawn_sides ? count_of(material, pieces[0]) : kings_lead ? 2 : 3;
    uint64_t positions = pawn_sides   ? leading_pawn_placements(placed, file)
                         : kings_lead ? KING_PAIR_PLACEMENTS
                                      : TRIPLE_PLACEMENTS;
    while (placed < material->pieces) {
        int alike = count_of(material, pieces[placed]);
        bool pawns = (pieces[placed] & ~(1 << BLACK_PLANE)) == PAWN;
        positions *= choose((pawns ? PAWN_SQUARES : SQUARES) - placed, alike);
        placed += alike;
    }
    return positions;
}

// Each byte holds one side to move in its low half and the other in its high half.
static bool read_piece_orders(Reader *reader, int file, int sides) {
    const Material *material = reader->material;
    take_bytes(reader, sides_with_pawns(material) == 2 ? 2 : 1); // the order of the groups
    const uint8_t *bytes = take_bytes(reader, (uint64_t)material->pieces);
    for (int side = 0; bytes && side < sides; side++) {
        int pieces[MAX_TABLEBASE_PIECES] = {0};
        for (int i = 0; i < material->pieces; i++)
            pieces[i] = bytes[i] >> 4 * side & 15;
        if (!lists_material(material, pieces))
            return false;
        reader->parts[reader->part_count++].positions = count_positions(material, pieces, file);
    }
    return bytes;
}

static bool read_pieces(Reader *reader) {
    const Material *material = reader->material;
    bool both_sides = take_number(reader, 1) & BOTH_SIDES_FLAG;
    bool symmetric = !memcmp(material->counts[WHITE], material->counts[BLACK], PIECE_TYPES);
    if (reader->kind == WDL_FILE && both_sides == symmetric)
        return false;
    for (int file = 0; file < (sides_with_pawns(material) ? PAWN_FILES : 1); file++)
        if (!read_piece_orders(reader, file, reader->kind == WDL_FILE && both_sides ? 2 : 1))
            return false;
    align(reader, 2);
    return true;
}

// ---- The codes and the layout

// Returns how many values the symbol stands for, or 0 if it is unsound or contains itself.
static int measure_symbol(Part *part, int symbol, int depth) {
    if (symbol >= part->symbol_count || depth > MAX_SYMBOL_VALUES)
        return 0;
    if (part->symbol_values[symbol])
        return part->symbol_values[symbol];
    uint32_t pair = little_endian(part->symbols + SYMBOL_BYTES * symbol, SYMBOL_BYTES);
    int first = (int)(pair % (NO_SYMBOL + 1)), second = (int)(pair / (NO_SYMBOL + 1));
    if (second == NO_SYMBOL)
        return part->symbol_values[symbol] = 1;
    int head = measure_symbol(part, first, depth + 1);
    int tail = head ? measure_symbol(part, second, depth + 1) : 0;
    bool sound = tail && head + tail <= MAX_SYMBOL_VALUES;
    return part->symbol_values[symbol] = (uint16_t)(sound ? head + tail : 0);
}

static uint64_t first_symbol(const Part *part, int code_bits) {
    return little_endian(part->first_symbols + 2 * (code_bits - part->shortest_code), 2);
}

// The code is canonical, and the longest codes are the lowest.
static void find_lowest_codes(Part *part) {
    uint64_t code = 0;
    for (int bits = part->longest_code - 1; bits >= part->shortest_code; bits--) {
        code = (code + first_symbol(part, bits) - first_symbol(part, bits + 1)) / 2;
        part->lowest_codes[bits] = code << (64 - bits);
    }
}

static bool read_codes(Reader *reader, Part *part) {
    part->longest_code = (int)take_number(reader, 1);
    part->shortest_code = (int)take_number(reader, 1);
    int lengths = part->longest_code - part->shortest_code + 1;
    if (part->shortest_code < 1 || lengths < 1 || part->longest_code > MAX_CODE_BITS)
        return false;
    part->first_symbols = take_bytes(reader, 2 * (uint64_t)lengths);
    part->symbol_count = (int)take_number(reader, 2);
    part->symbols = take_bytes(reader, SYMBOL_BYTES * (uint64_t)part->symbol_count);
    align(reader, 2);
    if (has_overrun(reader) || part->symbol_count > NO_SYMBOL)
        return false;
    find_lowest_codes(part);
    for (int symbol = 0; symbol < part->symbol_count; symbol++)
        if (!measure_symbol(part, symbol, 0))
            return false;
    return true;
}

static bool read_part(Reader *reader, Part *part) {
    part->flags = (int)take_number(reader, 1);
    if (part->flags & CONSTANT_FLAG)
        return take_number(reader, 1) <= MAX_WDL_VALUE || reader->kind == DTZ_FILE;
    part->block_shift = (int)take_number(reader, 1);
    part->index_shift = (int)take_number(reader, 1);
    uint32_t extra_counts = take_number(reader, 1);
    part->blocks = take_number(reader, 4);
    part->counted_blocks = part->blocks + extra_counts;
    if (part->block_shift > MAX_BLOCK_SHIFT || part->index_shift > MAX_INDEX_SHIFT ||
        part->index_shift == 0 || part->blocks == 0)
        return false;
    part->index_entries = ((part->positions - 1) >> part->index_shift) + 1;
    return read_codes(reader, part);
}

static void skip_distance_maps(Reader *reader, const Part *part) {
    int width = part->flags & WIDE_MAP_FLAG ? 2 : 1;
    align(reader, (uint64_t)width);
    for (int map = 0; map < MAPS_PER_PART; map++)
        take_bytes(reader, (uint64_t)width * take_number(reader, width));
}

static bool read_layout(Reader *reader) {
    Part *parts = reader->parts, *end = parts + reader->part_count;
    for (Part *part = parts; part < end; part++)
        if (!read_part(reader, part))
            return false;
    for (Part *part = parts; part < end; part++)
        if (reader->kind == DTZ_FILE && part->flags & MAPPED_FLAG)
            skip_distance_maps(reader, part);
    align(reader, 2);
    for (Part *part = parts; part < end; part++)
        part->index = take_bytes(reader, INDEX_ENTRY_BYTES * part->index_entries);
    for (Part *part = parts; part < end; part++)
        part->counts = take_bytes(reader, 2 * part->counted_blocks);
    for (Part *part = parts; part < end; part++) {
        align(reader, ALIGNMENT);
        part->data = take_bytes(reader, part->blocks << part->block_shift);
    }
    return take_bytes(reader, CHECKSUM_BYTES);
}

// ---- The body

static int64_t values_in_block(const Part *part, uint64_t block) {
    return little_endian(part->counts + 2 * block, 2) + 1;
}

// A block ends in zeros, and has no room for another code unless it is the last or its count is
// full.
static bool is_padding(const Part *part, uint64_t block, int used) {
    const uint8_t *bytes = part->data + (block << part->block_shift);
    int block_bits = 8 << part->block_shift;
    for (int bit = used; bit < block_bits; bit++)
        if (bytes[bit / 8] << bit % 8 & 0x80)
            return false;
    return block_bits - used < part->longest_code || block + 1 == part->blocks ||
           values_in_block(part, block) + MAX_SYMBOL_VALUES > MAX_BLOCK_VALUES;
}

// The last symbol may hold more values than are left. Reads a little beyond the block, at worst
// into the checksum.
static bool block_decodes(const Part *part, uint64_t block) {
    const uint8_t *bytes = part->data + (block << part->block_shift);
    int64_t left = values_in_block(part, block);
    int used = 0;
    while (left > 0) {
        uint64_t code;
        memcpy(&code, bytes + used / 8, sizeof code);
        code = be64toh(code) << used % 8;
        int bits = part->shortest_code;
        while (code < part->lowest_codes[bits])
            bits++;
        uint64_t symbol =
            first_symbol(part, bits) + ((code - part->lowest_codes[bits]) >> (64 - bits));
        used += bits;
        if (symbol >= (uint64_t)part->symbol_count || used > 8 << part->block_shift)
            return false;
        left -= part->symbol_values[symbol];
    }
    return is_padding(part, block, used);
}

typedef struct {
    uint64_t block;
    int64_t offset;
} Place;

static Place indexed_place(const Part *part, uint64_t entry) {
    const uint8_t *bytes = part->index + INDEX_ENTRY_BYTES * entry;
    return (Place){little_endian(bytes, 4), little_endian(bytes + 4, 2)};
}

// The index marks the middle of each span of values. A stretch leads up to one mark from the one
// before, and one more stretch follows the last mark.
static bool stretch_is_sound(const Part *part, uint64_t stretch) {
    bool is_last = stretch == part->index_entries;
    Place from = stretch > 0 ? indexed_place(part, stretch - 1) : (Place){0, 0};
    Place to = is_last ? (Place){part->blocks, 0} : indexed_place(part, stretch);
    if (from.block >= part->counted_blocks || (!is_last && to.block >= part->counted_blocks))
        return false;
    int64_t values = to.offset - from.offset, span = (int64_t)1 << part->index_shift;
    for (uint64_t block = from.block; block < to.block; block++) {
        if (block < part->blocks && !block_decodes(part, block))
            return false;
        values += values_in_block(part, block);
    }
    return is_last || values == (stretch > 0 ? span : span / 2);
}

static bool body_is_sound(const Reader *reader, const Part *part) {
    uint64_t stretches = part->index_entries + 1;
    uint64_t samples = (uint64_t)(SAMPLES_PER_FILE / reader->part_count);
    if (reader->material->pieces <= FULLY_CHECKED_PIECES)
        samples = stretches;
    for (uint64_t sample = 0; sample < samples; sample++)
        if (!stretch_is_sound(part, (2 * sample + 1) * stretches / (2 * samples)))
            return false;
    return true;
}

bool tablebase_file_check(const uint8_t *bytes, size_t size, int kind, const Material *material,
                          Problem *problem) {
    Reader reader = {.bytes = bytes, .size = size, .material = material, .kind = kind};
    if (take_number(&reader, MAGIC_BYTES) != MAGIC[kind])
        return fail(problem, "is not a Syzygy table of that kind");
    if (size % ALIGNMENT != CHECKSUM_BYTES)
        return fail(problem, "is incomplete: no table has %zu bytes", size);
    if (!read_pieces(&reader))
        return fail(problem, "is damaged, or is another ending's table");
    if (!read_layout(&reader))
        return fail(problem, has_overrun(&reader) ? "is incomplete: its header describes more"
                                                  : "is damaged in its header");
    for (const Part *part = reader.parts; part < reader.parts + reader.part_count; part++)
        if (!(part->flags & CONSTANT_FLAG) && !body_is_sound(&reader, part))
            return fail(problem, "is damaged in its data");
    return true;
}
