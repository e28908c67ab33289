#include "uci/protocol/options.h"

#include <ctype.h>

#include "engine/base/array.h"
#include "engine/base/parallel.h"
#include "engine/cache/store.h"

enum { SPIN, CHECK, BUTTON, TEXT, CHOICE };
enum {
    MAX_HASH_MEGABYTES = 1 << 25,
    MAX_GPU_HASH_MEGABYTES = 1 << 20,
    MAX_GPU_PROCESSORS = 1024,
    MAX_OVERHEAD_MILLISECONDS = 5000
};

#define EMPTY_TEXT "<empty>"

typedef struct {
    const char *name;
    size_t offset; // in Options
    int type;
    int least, most;
    const char *const *choices; // up to a null
    bool needs_cluster;
} Option;

#define FIELD(member) offsetof(Options, member)

static const char *const TOPOLOGIES[] = {"hypercube", "twisted", NULL};

static const Option OPTIONS[] = {
    {"Backend", FIELD(engine.backend), CHOICE, .choices = BACKEND_NAMES},
    {"GpuDevices", FIELD(engine.gpu_devices), TEXT, 0, 0},
    {"GpuHash", FIELD(engine.gpu_hash_megabytes), SPIN, 0, MAX_GPU_HASH_MEGABYTES},
    {"GpuWarps", FIELD(engine.gpu_shape.warps_per_processor), SPIN, 1, MAX_TEAM_WARPS},
    {"GpuProcessors", FIELD(engine.gpu_shape.processors), SPIN, 0, MAX_GPU_PROCESSORS},
    {"Threads", FIELD(engine.threads), SPIN, 1, MAX_THREADS},
    {"Hash", FIELD(engine.hash_megabytes), SPIN, 1, MAX_HASH_MEGABYTES},
    {"Clear Hash", FIELD(clear_hash), BUTTON, 0, 0},
    {"MultiPV", FIELD(engine.lines), SPIN, 1, MAX_LINES},
    {"Ponder", FIELD(ponder), CHECK, 0, 0},
    {"Move Overhead", FIELD(engine.overhead_milliseconds), SPIN, 0, MAX_OVERHEAD_MILLISECONDS},
    {"UCI_Chess960", FIELD(chess960), CHECK, 0, 0},
    {"UCI_ShowWDL", FIELD(show_chances), CHECK, 0, 0},
    {"UCI_LimitStrength", FIELD(engine.limit_strength), CHECK, 0, 0},
    {"UCI_Elo", FIELD(engine.elo), SPIN, MIN_ELO, MAX_ELO},
    {"Skill Level", FIELD(engine.skill_level), SPIN, 0, FULL_SKILL},
    {"SyzygyPath", FIELD(engine.tablebase_paths), TEXT, 0, 0},
    {"SyzygyProbeLimit", FIELD(engine.tablebase_probe_limit), SPIN, 0, MAX_TABLEBASE_PIECES},
    {"Syzygy50MoveRule", FIELD(engine.tablebase_fifty_move_rule), CHECK, 0, 0},
    {"EvalFile", FIELD(engine.network_path), TEXT, 0, 0},
    {"CacheFile", FIELD(engine.cache_path), TEXT, 0, 0},
    {"CacheLimit", FIELD(engine.cache_limit_megabytes), SPIN, 0, MAX_LIMIT_MEGABYTES},
    {"ClusterTopology", FIELD(engine.cluster_topology), CHOICE, .choices = TOPOLOGIES,
     .needs_cluster = true},
    {"ClusterBandwidth", FIELD(engine.cluster_megabytes_per_second), SPIN, 0,
     MAX_CLUSTER_MEGABYTES_PER_SECOND, .needs_cluster = true},
    {"Debug Log File", FIELD(log_path), TEXT, 0, 0},
};
static const Option *const OPTIONS_END = OPTIONS + COUNT_OF(OPTIONS);

int topology_named(Word name) {
    return choice_named(TOPOLOGIES, name);
}

typedef struct {
    char text[80];
} ChoiceList;

static ChoiceList list_choices(const Option *option, const char *between, const char *before_last) {
    ChoiceList list;
    char *end = stpcpy(list.text, option->choices[0]);
    for (const char *const *choice = option->choices + 1; *choice; choice++)
        end = stpcpy(stpcpy(end, choice[1] ? between : before_last), *choice);
    return list;
}

static void announce(const Option *option, const void *field, Console *console) {
    const char *name = option->name;
    switch (option->type) {
    case SPIN:
        say(console, "option name %s type spin default %d min %d max %d", name, *(const int *)field,
            option->least, option->most);
        break;
    case CHECK:
        say(console, "option name %s type check default %s", name,
            *(const bool *)field ? "true" : "false");
        break;
    case BUTTON: say(console, "option name %s type button", name); break;
    case TEXT:
        say(console, "option name %s type string default %s", name,
            *(const char *)field ? (const char *)field : EMPTY_TEXT);
        break;
    default:
        say(console, "option name %s type combo default %s var %s", name,
            option->choices[*(const int *)field], list_choices(option, " var ", " var ").text);
    }
}

// In a tuning build, each of the search's parameters is an option too.
static Option parameter_option(int index) {
    const ParameterRange *range = parameter_range(index);
    return (Option){range->name, 0, SPIN, range->least, range->most};
}

void options_announce(const Options *defaults, Console *console) {
    for (const Option *option = OPTIONS; option < OPTIONS_END; option++)
        if (defaults->in_cluster || !option->needs_cluster)
            announce(option, (const char *)defaults + option->offset, console);
    for (int i = 0; TUNING_BUILD && i < PARAMETER_COUNT; i++) {
        Option option = parameter_option(i);
        announce(&option, &parameter_range(i)->value, console);
    }
}

// Ignores letter case and spaces, so that "MoveOverhead" is found too.
static bool has_name(const Option *option, Word name) {
    const char *ours = option->name;
    for (int i = 0; i < name.length; i++) {
        ours += *ours == ' ';
        if (!isspace((unsigned char)name.text[i]) &&
            tolower((unsigned char)name.text[i]) != tolower((unsigned char)*ours++))
            return false;
    }
    return *ours == '\0';
}

static Word trimmed(const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return (Word){start, (int)(end - start)};
}

static bool set_spin(const Option *option, int *field, Word value, Problem *problem) {
    int64_t number = 0;
    if (!word_to_number(value, &number))
        return fail(problem, "%s needs a number, not '%.*s'; it stays %d", option->name,
                    SHOW_WORD(value), *field);
    *field = (int)(number < option->least  ? option->least
                   : number > option->most ? option->most
                                           : number);
    return *field == number || fail(problem, "%s runs from %d to %d; it is now %d", option->name,
                                    option->least, option->most, *field);
}

static bool set_check(const Option *option, bool *field, Word value, Problem *problem) {
    bool on = word_is(value, "true") || word_is(value, "on") || word_is(value, "1");
    if (!on && !word_is(value, "false") && !word_is(value, "off") && !word_is(value, "0"))
        return fail(problem, "%s needs 'true' or 'false', not '%.*s'", option->name,
                    SHOW_WORD(value));
    *field = on;
    return true;
}

// People quote paths that have spaces in them.
static bool set_text(const Option *option, char *field, Word value, Problem *problem) {
    if (value.length >= 2 && value.text[0] == '"' && value.text[value.length - 1] == '"')
        value = (Word){value.text + 1, value.length - 2};
    if (value.length >= SETTING_TEXT_SIZE)
        return fail(problem, "%s is limited to %d bytes", option->name, SETTING_TEXT_SIZE - 1);
    snprintf(field, SETTING_TEXT_SIZE, "%.*s", word_is(value, EMPTY_TEXT) ? 0 : value.length,
             value.text);
    return true;
}

static bool set_value(const Option *option, void *field, Word value, Problem *problem) {
    switch (option->type) {
    case SPIN: return set_spin(option, field, value, problem);
    case CHECK: return set_check(option, field, value, problem);
    case TEXT: return set_text(option, field, value, problem);
    case BUTTON: *(bool *)field = true; return true;
    default:
        if (choice_named(option->choices, value) < 0)
            return fail(problem, "%s is %s, not '%.*s'", option->name,
                        list_choices(option, ", ", " or ").text, SHOW_WORD(value));
        *(int *)field = choice_named(option->choices, value);
        return true;
    }
}

static bool set_parameter(Options *options, Word name, Word value, Problem *problem) {
    for (int i = 0; TUNING_BUILD && i < PARAMETER_COUNT; i++) {
        Option option = parameter_option(i);
        if (!has_name(&option, name))
            continue;
        int number = process_parameters()->values[i];
        bool is_set = set_spin(&option, &number, value, problem);
        process_parameters()->values[i] = (int16_t)number;
        options->engine.gpu_shape.rules = (TeamRules)LARGE_TEAM_RULES;
        return is_set;
    }
    return fail(problem, "there is no option '%.*s'", SHOW_WORD(name));
}

bool options_set(Options *options, const char *text, Problem *problem) {
    if (word_is(word_before(text, WHITE_SPACE), "name"))
        take_word(&text);
    const char *name_start = text;
    Word word = take_word(&text);
    while (word.length > 0 && !word_is(word, "value"))
        word = take_word(&text);
    Word name = trimmed(name_start, word.text), value = trimmed(text, text + strlen(text));
    for (const Option *option = OPTIONS; option < OPTIONS_END; option++) {
        if (!has_name(option, name) || (option->needs_cluster && !options->in_cluster))
            continue;
        options->engine.reread_network |= option->offset == FIELD(engine.network_path);
        options->engine.reread_tablebases |= option->offset == FIELD(engine.tablebase_paths);
        options->engine.reread_cache |= option->offset == FIELD(engine.cache_path);
        return set_value(option, (char *)options + option->offset, value, problem);
    }
    return set_parameter(options, name, value, problem);
}
