// Sets up a run. The output is opened last, so that no early failure costs the user a file.
#include "uci/analysis/analyse.h"

#include <unistd.h>

#include "engine/search/request.h"
#include "uci/analysis/options.h"
#include "uci/analysis/pipeline.h"
#include "uci/analysis/resume.h"
#include "uci/commands/cache_text.h"
#include "uci/commands/interrupt.h"

typedef struct {
    AnalyseOptions options;
    const AnalystOpener *opener;
    NetworkFile network;
    Cache *cache;
    Input input;
    Output output;
    Tally tally;
    Record *next;        // the first to be searched
    uint64_t kept_bytes; // of an earlier output
} Run;

static AnalysisPlan plan_of(const Run *run) {
    const AnalyseOptions *options = &run->options;
    double positions = (double)run->input.position_count - (double)run->tally.earlier.positions;
    return (AnalysisPlan){.network = run->network.network,
                          .lines = (int)options->lines,
                          .depth = options->depth ? (int)options->depth : MAX_DEPTH,
                          .nodes = options->nodes ? (uint64_t)options->nodes : NO_NODE_LIMIT,
                          .seconds_per_position = positions > 0 ? options->seconds / positions : 0};
}

static bool write_analysis(Run *run, const AnalysisPlan *plan, Analyst *analyst, Problem *problem) {
    if (!output_open(&run->output, run->kept_bytes, problem))
        return false;
    Microseconds allowed = (Microseconds)(run->options.seconds * SECOND);
    PipelineParts parts = {.input = &run->input,
                           .analyst = analyst,
                           .plan = plan,
                           .network = &run->network,
                           .cache = run->cache,
                           .output = &run->output,
                           .tally = &run->tally,
                           .deadline = run->options.seconds > 0 ? run->tally.started + allowed : 0};
    progress_start(&run->tally, isatty(run->output.descriptor));
    bool done = run_pipeline(&parts, run->next, problem);
    run->next = NULL;
    print_summary(&run->tally, &run->input);
    return output_close(&run->output, done ? problem : &(Problem){0}) && done;
}

static bool output_spares(const Run *run, const char *path, const char *role, Problem *problem) {
    struct stat file;
    return stat(path, &file) != 0 || output_must_differ(&run->output, &file, role, problem);
}

static bool open_cache(Run *run, Problem *problem) {
    const char *path = run->options.cache;
    if (!path)
        return true;
    run->tally.uses_cache = true;
    if (!(run->cache = cache_open(path, STORE_CREATE, problem)) ||
        !output_spares(run, path, "cache", problem))
        return false;
    if (cache_is_read_only(run->cache))
        fprintf(stderr, "%s is read-only, so nothing is stored in it\n", path);
    if (run->output.format != &HTML_FORMAT)
        return true;
    run->output.pen.games = run->cache;
    return cache_load(run->cache, GAME_TABLE, NO_DEADLINE) ||
           fail(problem, "%s", cache_failure(run->cache));
}

static bool search_rest(Run *run, Problem *problem) {
    AnalysisPlan plan = plan_of(run);
    Analyst *analyst = run->opener->open(run->opener->context, &plan, &run->options.hardware,
                                         run->options.network, problem);
    if (!analyst)
        return false;
    bool done = write_analysis(run, &plan, analyst, problem);
    analyst->close(analyst);
    return done;
}

static bool analyse_input(Run *run, Problem *problem) {
    Input *input = &run->input;
    const Format *like_input = input->is_pgn ? &PGN_FORMAT : &EPD_FORMAT;
    run->output.format = run->options.format ? run->options.format : like_input;
    if (!output_must_differ(&run->output, &input->identity, "input", problem) ||
        !output_spares(run, run->options.network, "network", problem))
        return false;
    run->next = input_next(input);
    if (!run->next && input->bad == 0)
        return input->source.error || // which closing the input reports
               fail(problem, "%s holds no game or position (expected PGN, EPD or FEN text)",
                    input->source.name);
    if (run->next && run->options.resume &&
        !pass_finished_records(input, &run->output, &run->tally, &run->next, &run->kept_bytes,
                               problem))
        return false;
    if (!run->next) {
        print_summary(&run->tally, input);
        return true;
    }
    hold_interrupts();
    bool done = open_cache(run, problem) && search_rest(run, problem);
    return close_after(run->cache, done, problem);
}

static bool analyse_file(Run *run, Problem *problem) {
    const AnalyseOptions *options = &run->options;
    InputPlan plan = {.path = options->input,
                      .chess960 = options->chess960,
                      .drops_evaluations = options->replace_evals,
                      .lines = (int)options->lines,
                      .count_first = options->seconds > 0};
    run->tally.started = time_now();
    if (!input_open(&run->input, &plan, problem))
        return false;
    if (!S_ISREG(run->input.identity.st_mode))
        run->tally.started = time_now(); // the wait for a pipe is not the search's time
    bool done = analyse_input(run, problem);
    record_destroy(run->next);
    const Input *input = &run->input;
    return input_close(&run->input, done ? problem : &(Problem){0}) && done &&
           (input->bad == 0 || fail(problem, "%ld of %ld %s could not be read, and %s left out",
                                    input->bad, input->entries, input->is_pgn ? "games" : "lines",
                                    input->bad == 1 ? "is" : "are"));
}

bool analyse_with(int argc, char **argv, const AnalystOpener *opener, Problem *problem) {
    Run run = {.opener = opener};
    if (!read_analyse_options(argc, argv, &run.options, problem))
        return false;
    run.output = (Output){.path = run.options.output,
                          .pen = {.decoder = &run.output.decoder,
                                  .lines = (int)run.options.lines,
                                  .threads = (int)run.options.hardware.threads,
                                  .kept_evaluations = &run.tally.kept_evaluations}};
    if (!decoder_open(&run.output.decoder, run.options.encoding, problem))
        return false;
    bool done =
        network_load(&run.network, run.options.network, problem) && analyse_file(&run, problem);
    network_release(&run.network);
    decoder_close(&run.output.decoder);
    return done;
}
