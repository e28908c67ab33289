#include "uci/common/cache_text.h"

#include <errno.h>
#include <string.h>

#include "engine/control/report.h"

Cache *open_named_cache(const char *path, StoreAccess access, Problem *problem) {
    if (!path || !*path) {
        fail(problem, "name the cache with --cache FILE; see --help");
        return NULL;
    }
    Cache *cache = cache_open(path, access, problem);
    if (!cache || access == STORE_READ || !cache_is_read_only(cache))
        return cache;
    cache_close(cache, 0, problem);
    fail(problem, "the cache '%.200s' is read-only, or its folder is", path);
    return NULL;
}

bool close_after(Cache *cache, bool worked, Problem *problem) {
    bool keeps_problem = !worked && cache && !cache_failure(cache);
    return cache_close(cache, COMMAND_TIMEOUT, keeps_problem ? &(Problem){0} : problem) && worked;
}

const char *tag_name(int tag) {
    static const char *const NAMES[INDEXED_TAGS] = {"White", "Black", "Event",
                                                    "Site",  "Date",  "Round"};
    return NAMES[tag];
}

static bool can_decode(const Decoder *decoder, const char *text) {
    char *rest = (char *)text, chunk[BUFSIZ];
    size_t length = strlen(text), result = 0;
    do
        result =
            iconv(decoder->converter, &rest, &length, &(char *){chunk}, &(size_t){sizeof chunk});
    while (result == (size_t)-1 && errno == E2BIG);
    iconv(decoder->converter, NULL, NULL, NULL, NULL);
    return result != (size_t)-1;
}

void json_game_tag(FILE *stream, Decoder *decoder, const GameMoment *game, int tag) {
    if (!decoder->has_warned && !can_decode(decoder, game->tags[tag])) {
        fprintf(stderr,
                "the %s tag of a game in the cache is not valid %s, so some characters are "
                "replaced; name the games' encoding, as in --encoding windows-1252\n",
                tag_name(tag), decoder->encoding);
        decoder->has_warned = true;
    }
    json_string(stream, decoder, game->tags[tag]);
}

const char *outcome_text(int outcome) {
    static const char *const TEXTS[OUTCOMES] = {"*", "1-0", "1/2-1/2", "0-1"};
    return TEXTS[outcome];
}

LineReport report_of(const StoredAnalysis *analysis, const WinModel *model) {
    LineReport report = {0};
    describe_line(analysis->lines, &analysis->board, model, &report);
    return report;
}

const char *bound_name(int bound) {
    return bound == BOUND_LOWER ? "lower" : bound == BOUND_UPPER ? "upper" : NULL;
}

void print_stored_score(const LineReport *report) {
    if (bound_name(report->bound))
        printf("%s bound ", bound_name(report->bound));
    if (report->is_mate)
        printf("mate in %d", report->score);
    else
        printf("%+.2f", report->score / 100.0);
}

void print_stored_score_json(const LineReport *report) {
    printf(",\"%s\":%d", report->is_mate ? "mate" : "cp", report->score);
    if (bound_name(report->bound))
        printf(",\"bound\":\"%s\"", bound_name(report->bound));
}
