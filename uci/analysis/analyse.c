// Sets up a run. The output is opened last, so that no early failure costs the user a file.
#include "uci/analysis/analyse.h"

#include <limits.h>
#include <unistd.h>

#include "engine/base/interrupt.h"
#include "uci/analysis/pipeline.h"
#include "uci/analysis/resume.h"

#define FORMAT_NAMES "pgn, epd, jsonl or html"

static const char DESCRIPTION[] =
    "Searches every position of PGN, EPD or FEN files, or of standard input for '-'. Games come\n"
    "back with evaluations, judgements and better lines, in their order, as soon as they are "
    "ready.";

typedef struct {
    ReviewOptions options;
    const Format *format; // null to follow the input
    bool resume, replace_evals;
    Annotator annotator;
    Output output;
    Record *next; // the first to be searched
} Run;

static bool choose_format(Run *run, const char *name, Problem *problem) {
    const char *extension = output_extension(&run->options);
    run->format = format_named(name ? name : extension ? extension : "");
    if (name && !run->format)
        return fail(problem, "--format is " FORMAT_NAMES ", not '%s'", name);
    return run->format || !extension ||
           fail(problem,
                "'.%.80s' is not an output format; end -o in " FORMAT_NAMES
                ", or name one of them with --format",
                extension);
}

static bool read_options(Run *run, int argc, char **argv, Problem *problem) {
    const char *format = NULL;
    const Flag flags[] = {
        {"format", "F", FORMAT_NAMES " (default: as -o ends, or like the input)", .text = &format},
        {"multipv", "N", "lines a position (default 1)", .number = &run->options.lines, .least = 1,
         .most = MAX_LINES},
        {"resume", NULL, "go on after what the output holds already", .is_set = &run->resume},
        {"replace-evals", NULL, "replace other programs' [%eval]s, instead of keeping them",
         .is_set = &run->replace_evals},
        REVIEW_FLAGS(run->options, TWO_PASS_NODES_HELP),
        {0}};
    const Usage usage = {"analyse FILE... [FLAGS]", DESCRIPTION, flags, INT_MAX};
    if (!read_review_options(argc, argv, &usage, &run->options, problem))
        return false;
    if (run->resume && !run->options.output)
        return fail(problem, "--resume needs -o, the file to go on with");
    return choose_format(run, format, problem);
}

bool read_analyse_options(int argc, char **argv, ReviewOptions *options, Problem *problem) {
    Run run = {.options = default_review_options()};
    bool is_good = read_options(&run, argc, argv, problem);
    *options = run.options;
    return is_good;
}

// Whether the run has made all that the old output is to be replaced with.
static bool may_replace(Run *run, Problem *problem) {
    const RunStats *stats = &run->annotator.stats;
    const Input *input = &run->annotator.input;
    if (!run->output.file.is_replacement)
        return true;
    // Ctrl-C also ends the program that feeds a pipe, which looks like the end of the input.
    if (!searches_may_go_on(&run->annotator.searches, problem))
        return false;
    // A pipe may be fed from the old output, which is then the only copy of what is left out.
    if (input->has_pipe && stats->unread < (uint64_t)input->bad)
        return fail(problem,
                    "some of the piped input could not be read, and is not in the result; move "
                    "that into place yourself if %s is not the input's only copy",
                    run->output.file.path);
    return stats->earlier.positions + stats->written.positions > 0 ||
           fail(problem, "the input has no game that can be analysed");
}

// Closing the input reports a failure to read it.
static bool close_output(Run *run, bool done, Problem *problem) {
    bool was_read = !run->annotator.input.has_failed;
    done = done && (!was_read || may_replace(run, problem));
    return output_file_close(&run->output.file, done && was_read, done ? problem : &(Problem){0}) &&
           done;
}

static bool write_record(void *context, const Record *record, Problem *problem) {
    Run *run = context;
    if (is_finished(record))
        return output_write(&run->output, record, problem);
    int count = positions_done(run->output.format, record) - record->first_new;
    if (count > 0 && !output_write(&run->output, record, problem))
        return false;
    run->annotator.stats.written.positions += (uint64_t)count;
    return true;
}

static bool load_similar_games(Run *run, Problem *problem) {
    Cache *cache = run->annotator.searches.cache;
    if (!cache || run->output.format != &HTML_FORMAT)
        return true;
    run->output.writer.games = cache;
    return cache_load(cache, GAME_TABLE, NO_DEADLINE) || fail(problem, "%s", cache_failure(cache));
}

static bool search_rest(Run *run, Problem *problem) {
    Annotator *annotator = &run->annotator;
    AnalysisPlan plan = annotator_plan(annotator);
    if (!load_similar_games(run, problem) || !searches_open(&annotator->searches, &plan, problem) ||
        !output_open(&run->output, problem))
        return false;
    progress_start(&annotator->stats, isatty(run->output.file.descriptor));
    bool done = run_pipeline(annotator, run->next, (RecordSink){run, write_record}, problem);
    run->next = NULL;
    print_summary(&annotator->stats, &annotator->input);
    return close_output(run, done, problem);
}

// With nothing to search, a resumed output may still lack its last line ending, or its place.
static bool finish_without_search(Run *run, Problem *problem) {
    print_summary(&run->annotator.stats, &run->annotator.input);
    if (run->output.resume_point.size == 0 || run->annotator.input.has_failed)
        return true;
    return output_open(&run->output, problem) &&
           close_output(run, output_write(&run->output, NULL, problem), problem);
}

static bool check_output(Run *run, Problem *problem) {
    OutputFile *file = &run->output.file;
    return (!run->resume || choose_resumed_file(file, problem)) &&
           annotator_may_write(&run->annotator, file, problem) &&
           (run->resume || output_file_is_free(file, problem));
}

static void prepare_output(Run *run) {
    Annotator *annotator = &run->annotator;
    Searches *searches = &annotator->searches;
    Output *output = &run->output;
    const Format *like_input = annotator->input.is_pgn ? &PGN_FORMAT : &EPD_FORMAT;
    output->format = run->format ? run->format : like_input;
    output->settings =
        run_settings(&run->options, searches->tablebases.largest, searches->network.checksum);
    output->writer = (EntryWriter){.decoder = &output->decoder,
                                   .lines = (int)run->options.lines,
                                   .threads = (int)run->options.hardware.threads,
                                   .kept_evaluations = &annotator->stats.kept_evaluations};
    annotator->input.plan.keeps_unread = output->format->write_unread != NULL;
    if (output->file.path && !is_stream(output->file.path))
        searches->interrupt_note = "; --resume goes on from here";
}

static bool analyse_input(Run *run, Problem *problem) {
    Annotator *annotator = &run->annotator;
    Input *input = &annotator->input;
    prepare_output(run);
    if (!check_output(run, problem))
        return false;
    run->next = input_next(input);
    if (!run->next && input->bad == 0)
        return annotator_explain_no_input(annotator, problem);
    // The cache's file may be new, and under another name the output's too.
    if (!annotator_load_knowledge(annotator, problem) ||
        !annotator_may_write(annotator, &run->output.file, problem))
        return false;
    run->output.openings = annotator->openings;
    if (run->next && run->resume &&
        !skip_finished_records(input, &run->output, &annotator->stats, &run->next, problem))
        return input->has_failed; // if so, that is the cause
    hold_interrupts();
    return run->next ? search_rest(run, problem) : finish_without_search(run, problem);
}

bool analyse_with(int argc, char **argv, const AnalystOpener *opener, Problem *problem) {
    Run run = {.options = default_review_options()};
    if (!read_options(&run, argc, argv, problem) ||
        !decoder_open(&run.output.decoder, run.options.encoding, problem))
        return false;
    output_file_init(&run.output.file, run.options.output, run.options.overwrite,
                     "--resume goes on with it, and --overwrite replaces it");
    InputPlan plan = {.drops_evaluations = run.replace_evals};
    bool done = annotator_open(&run.annotator, &run.options, opener, plan, problem) &&
                annotator_close(&run.annotator, analyse_input(&run, problem), problem);
    record_destroy(run.next);
    decoder_close(&run.output.decoder);
    return done;
}
