// `glissade insights`. Its page is the report of the player's games, with the figures in front.
#include <limits.h>

#include "uci/analysis/formats/format.h"
#include "uci/analysis/page/embed.h"
#include "uci/practice/insights_json.h"
#include "uci/practice/player_run.h"
#include "uci/practice/practice.h"

EMBED_FILE(INSIGHTS_STYLE, "uci/practice/page/insights.css");
EMBED_FILE(INSIGHTS_SCRIPT, "uci/practice/page/insights.js");

static const char DESCRIPTION[] =
    "Reviews one player's games, and writes a page of strengths, faults and mistakes that repeat.";

typedef struct {
    PlayerRun run;
    bool json;
    Figures figures;
} Insights;

static EntryWriter writer_of(Insights *self) {
    return (EntryWriter){self->run.stream, &self->run.decoder, .is_brief = true};
}

static void begin(void *context) {
    Insights *self = context;
    FILE *stream = self->run.stream;
    if (self->json) {
        fputs("{\"gameList\":[", stream);
        return;
    }
    HTML_FORMAT.write_head(stream);
    write_style(stream, INSIGHTS_STYLE);
    fprintf(stream, "<script>\n%s</script>\n", INSIGHTS_SCRIPT);
}

static void list_game(Insights *self, const Record *record, int side) {
    FILE *stream = self->run.stream;
    double accuracy = accuracy_of(record, side);
    fprintf(stream, "%s\n{\"game\":%ld,\"colour\":\"%s\",\"result\":\"%s\"",
            self->figures.all.games.count > 0 ? "," : "", record->game.number,
            side == WHITE ? "white" : "black", record->game.result);
    fprintf(stream, accuracy < 0 ? ",\"accuracy\":null,\"tags\":" : ",\"accuracy\":%.1f,\"tags\":",
            accuracy);
    json_tags(stream, &self->run.decoder, &record->game);
    fputc('}', stream);
}

static bool take_game(void *context, const Record *record, Problem *problem) {
    Insights *self = context;
    int side = side_in(&self->run, record);
    EntryWriter writer = writer_of(self);
    if (self->json) {
        list_game(self, record, side);
    } else {
        HTML_FORMAT.write_given(&writer, record, 0);
        HTML_FORMAT.write_found(&writer, record, 0);
    }
    return figures_add_game(&self->figures, record, side) ||
           fail(problem, "there is not enough memory");
}

static bool finish(void *context, Problem *problem) {
    Insights *self = context;
    PlayerRun *run = &self->run;
    fputs(self->json ? "],\n\"players\":["
                     : "<script type=\"text/plain\" id=\"figures\">{\"players\":[",
          run->stream);
    decoder_turn_to(&run->decoder, 1, true);
    for (int i = 0; i < run->names.count; i++) {
        fputs(i > 0 ? "," : "", run->stream);
        json_string(run->stream, &run->decoder, run->names.texts[i]);
    }
    fputc(']', run->stream);
    decoder_turn_to(&run->decoder, 1, false);
    figures_sort(&self->figures);
    if (!write_figures(run->stream, &run->decoder, &self->figures,
                       (int)run->options.hardware.threads))
        return fail(problem, "there is not enough memory");
    fputs(self->json ? "}\n" : "}</script>\n", run->stream);
    return true;
}

static bool choose_format(Insights *self, Problem *problem) {
    const char *extension = output_extension(&self->run.options);
    const Format *format = extension ? format_named(extension) : NULL;
    if (extension && format != &HTML_FORMAT && format != &JSONL_FORMAT && !self->json)
        return fail(problem, "'.%.80s' is not an output format; end -o in html or json", extension);
    if (format == &HTML_FORMAT && self->json)
        return fail(problem, "--json does not go to a file that ends in .%.80s", extension);
    self->json |= format == &JSONL_FORMAT;
    return true;
}

bool insights_with(int argc, char **argv, const AnalystOpener *opener, Problem *problem) {
    Insights self = {.run.options = default_review_options()};
    const Flag flags[] = {PLAYER_FLAG(self.run.names),
                          {"json", NULL, "write JSON, and not a page", .is_set = &self.json},
                          REVIEW_FLAGS(self.run.options, TWO_PASS_NODES_HELP),
                          {0}};
    const Usage usage = {"insights FILE... --player NAME [FLAGS]", DESCRIPTION, flags, INT_MAX};
    if (!read_review_options(argc, argv, &usage, &self.run.options, problem) ||
        !choose_format(&self, problem))
        return false;
    if (self.run.names.count == 0)
        return fail(problem, "name the player with --player; see --help");
    bool done = run_on_players_games(&self.run, opener,
                                     (PlayerWork){&self, begin, take_game, finish}, problem);
    figures_release(&self.figures);
    return done;
}
