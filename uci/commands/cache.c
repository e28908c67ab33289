// `glissade cache`: a cache's figures and size limit, merging caches, and export to EPD.
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "engine/chess/fen.h"
#include "engine/chess/san.h"
#include "uci/analysis/formats/format.h"
#include "uci/commands/command.h"
#include "uci/common/cache_text.h"

#define BYTES_PER_MEGABYTE 1048576.0

// ---- Statistics

typedef struct {
    uint32_t network;
    uint64_t games, positions, analyses, of_network, depth_sum;
    int deepest;
} CacheCounts;

static bool count_game(void *context, const Row *row) {
    CacheCounts *counts = context;
    counts->games++;
    counts->positions += row->body.size / PLACEMENT_BYTES;
    return true;
}

static bool count_analysis(void *context, const Row *row) {
    CacheCounts *counts = context;
    counts->analyses++;
    counts->of_network += row->network == counts->network;
    counts->depth_sum += (uint64_t)row->depth;
    counts->deepest = max_int(counts->deepest, row->depth);
    return true;
}

static bool print_statistics(Cache *cache, const NetworkFile *network) {
    CacheCounts counts = {.network = network->checksum};
    StoreSizes sizes;
    if (!cache_verify(cache) || !cache_measure(cache, &sizes) ||
        !cache_read(cache, GAMES_AFTER_ID, 0, count_game, &counts) ||
        !cache_read(cache, ANALYSIS_HEADS_AFTER_ID, 0, count_analysis, &counts))
        return false;
    printf("format: %d\nsize: %.1f MB\n", STORE_FORMAT,
           (double)sizes.file_bytes / BYTES_PER_MEGABYTE);
    printf("games: %" PRIu64 ", with %" PRIu64 " positions\n", counts.games, counts.positions);
    printf("analysis: %" PRIu64 " entries, %" PRIu64 " of them by this network, in %.1f MB\n",
           counts.analyses, counts.of_network, (double)sizes.analysis_bytes / BYTES_PER_MEGABYTE);
    if (counts.analyses > 0)
        printf("depth: %.1f on average, %d at most\n",
               (double)counts.depth_sum / (double)counts.analyses, counts.deepest);
    printf("limit: %.0f MB of analysis\n", (double)sizes.limit_bytes / BYTES_PER_MEGABYTE);
    return true;
}

// ---- Export

typedef struct {
    Cache *cache;
    const WinModel *model;
} Export;

static bool export_row(void *context, const Row *row) {
    const Export *export = context;
    StoredAnalysis analysis;
    Line lines[MAX_LINES];
    if (!unpack_analysis(row, &analysis, lines))
        return cache_report_damage(export->cache);
    if (row_is_comparison(row))
        return true;
    LineReport report = report_of(&analysis, export->model);
    int centipawns = epd_centipawns((ShownScore){report.is_mate, report.score});
    fputs(epd_fields_of(&analysis.board).text, stdout);
    printf(" hmvc %d; fmvn %d; ce %d; acd %d; acn %" PRIu64 "; bm %s; pv", analysis.board.halfmoves,
           analysis.ply / 2 + 1, centipawns, analysis.depth, analysis.nodes,
           san_of(&analysis.board, lines->moves[0]).text);
    write_san_line(stdout, analysis.board, lines->moves, lines->length);
    printf("; c0 \"network %08" PRIx32 "\";", analysis.network);
    if (bound_name(report.bound))
        printf(" c1 \"%s bound\";", bound_name(report.bound));
    printf("\n");
    return !ferror(stdout);
}

// ---- Merging

typedef struct {
    Cache *from, *into;
    StoreTable table;
    uint64_t rows[TABLE_COUNT];
} Merge;

static bool merge_row(void *context, const Row *row) {
    Merge *merge = context;
    StoredAnalysis analysis;
    Line lines[MAX_LINES];
    GameMoment start;
    bool valid = merge->table == GAME_TABLE
                     ? unpack_moment(row, 0, &start) && placements_in_row(GAME_TABLE, row).data
                     : unpack_analysis(row, &analysis, lines);
    merge->rows[merge->table]++;
    return valid ? cache_submit(merge->into, pack_row(merge->table, row), COMMAND_TIMEOUT)
                 : cache_report_damage(merge->from);
}

static bool merge_file(Merge *merge, const char *path, Problem *problem) {
    if (!(merge->from = open_named_cache(path, STORE_READ, problem)))
        return false;
    merge->table = ANALYSIS_TABLE;
    cache_read(merge->from, ANALYSIS_AFTER_ID, 0, merge_row, merge);
    merge->table = GAME_TABLE;
    cache_read(merge->from, GAMES_AFTER_ID, 0, merge_row, merge);
    return cache_close(merge->from, 0, problem) &&
           cache_flush(merge->into, COMMAND_TIMEOUT, problem);
}

static bool merge_files(Cache *cache, char **paths, int count, Problem *problem) {
    Merge merge = {.into = cache};
    for (int i = 0; i < count; i++)
        if (!merge_file(&merge, paths[i], problem))
            return false;
    printf("took %" PRIu64 " of %" PRIu64 " games and %" PRIu64 " of %" PRIu64
           " entries of analysis\n",
           cache_new_rows(cache, GAME_TABLE), merge.rows[GAME_TABLE],
           cache_new_rows(cache, ANALYSIS_TABLE), merge.rows[ANALYSIS_TABLE]);
    return true;
}

// ---- The command

static bool apply_limit(Cache *cache, int megabytes, Problem *problem) {
    const Microseconds timeout = 10 * COMMAND_TIMEOUT; // gigabytes may have to go
    StoreSizes before;
    if (!cache_verify(cache) || !cache_measure(cache, &before))
        return false;
    cache_set_limit(cache, megabytes);
    return cache_flush(cache, timeout, problem) &&
           ((double)before.analysis_bytes <= megabytes * BYTES_PER_MEGABYTE ||
            cache_compact(cache));
}

static bool check_operands(const char *action, int sources, Problem *problem) {
    if (strcmp(action, "merge") == 0)
        return sources > 0 || fail(problem, "name the caches to merge into this one; see --help");
    if (strcmp(action, "stats") != 0 && strcmp(action, "export") != 0)
        return fail(problem, "'%.200s' is not stats, merge or export; see --help", action);
    return sources == 0 || fail(problem, "'%s' takes no file but that of --cache", action);
}

bool command_cache(int argc, char **argv, Problem *problem) {
    const char *path = NULL, *network_path = "";
    int64_t limit = 0;
    const Flag flags[] = {{"cache", "FILE", "the cache", .text = &path},
                          {"limit", "MB", "first set the most that its analysis may take up",
                           .number = &limit, .least = 1, .most = MAX_LIMIT_MEGABYTES},
                          SCALE_FLAG(network_path),
                          {0}};
    const Usage usage = {
        "cache [stats | merge OTHER... | export] --cache FILE [FLAGS]",
        "  stats   check the whole file, and say what it holds (the default)\n"
        "  merge   add other caches to it; the deeper analysis of a position stays\n"
        "  export  print its analysis as EPD",
        flags, INT_MAX};
    int first = 0;
    NetworkFile network = {0};
    if (!read_flags(argc, argv, &usage, &first, problem))
        return false;
    const char *action = first < argc ? argv[first++] : "stats";
    if (!check_operands(action, argc - first, problem) ||
        !network_load(&network, network_path, problem))
        return false;
    bool merges = first < argc;
    Cache *cache = open_named_cache(path,
                                    merges  ? STORE_CREATE
                                    : limit ? STORE_WRITE
                                            : STORE_READ,
                                    problem);
    bool done = cache && (!limit || apply_limit(cache, (int)limit, problem));
    if (done && merges)
        done = merge_files(cache, argv + first, argc - first, problem);
    else if (done && strcmp(action, "export") == 0)
        done = cache_read(cache, ANALYSIS_HEADS_AFTER_ID, 0, export_row,
                          &(Export){cache, &network.win_model});
    else if (done)
        done = print_statistics(cache, &network);
    network_release(&network);
    return close_after(cache, done, problem);
}
