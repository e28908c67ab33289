#include "uci/common/flags.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FLAGS = 32, FIRST_FLAG_CODE = 256 };

#define MAX_SECONDS 1e9

static void print_help(const Usage *usage) {
    printf("Usage: %s %s\n\n%s\n\n", usage->program ? usage->program : "glissade", usage->synopsis,
           usage->description);
    for (const Flag *flag = usage->flags; flag->name; flag++) {
        char form[64], letter[] = {'-', flag->letter, ',', ' ', '\0'};
        snprintf(form, sizeof form, "%s--%s %s", flag->letter ? letter : "", flag->name,
                 flag->argument ? flag->argument : "");
        printf("  %-22s %s\n", form, flag->help);
    }
    printf("  %-22s %s\n", "-h, --help", "show this help");
}

static bool set_flag(const Flag *flag, const char *value, Problem *problem) {
    char *end = NULL;
    if (flag->is_set) {
        *flag->is_set = true;
    } else if (flag->text) {
        *flag->text = value;
    } else if (flag->list) {
        if (flag->list->count == MAX_REPEATS)
            return fail(problem, "--%s may be given %d times at most", flag->name, MAX_REPEATS);
        flag->list->texts[flag->list->count++] = value;
    } else if (flag->seconds) {
        *flag->seconds = strtod(value, &end);
        if (*end || !(*flag->seconds > 0 && *flag->seconds < MAX_SECONDS))
            return fail(problem, "--%s needs a positive number of seconds, not '%s'", flag->name,
                        value);
    } else {
        *flag->number = strtoll(value, &end, 10);
        if (*end || end == value || *flag->number < flag->least || *flag->number > flag->most)
            return fail(problem,
                        "--%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                        flag->name, flag->least, flag->most, value);
    }
    return true;
}

static int flag_code(const Usage *usage, const Flag *flag) {
    return flag->letter ? flag->letter : FIRST_FLAG_CODE + (int)(flag - usage->flags);
}

static void describe_to_getopt(const Usage *usage, struct option *options, char *letters) {
    letters = stpcpy(letters, ":h");
    *options++ = (struct option){"help", no_argument, NULL, 'h'};
    for (const Flag *flag = usage->flags; flag->name; flag++) {
        *options++ = (struct option){flag->name, flag->argument ? required_argument : no_argument,
                                     NULL, flag_code(usage, flag)};
        if (flag->letter) {
            *letters++ = flag->letter;
            letters = stpcpy(letters, flag->argument ? ":" : "");
        }
    }
}

// Inside a group of letters, as in "-depth", `last_argument` is still the one before.
static bool refuse_flag(int code, const char *last_argument, Problem *problem) {
    if (code == ':' && !strchr(last_argument, '=')) // MinGW's code for a value too many
        return fail(problem, "'%s' needs a value; see --help", last_argument);
    if (optopt >= FIRST_FLAG_CODE || optopt == 'h')
        return fail(problem, "'%s' gives a value to a flag that takes none; see --help",
                    last_argument);
    if (optopt != 0)
        return fail(problem, "'-%c' is not a known flag, and names need two dashes; see --help",
                    optopt);
    return fail(problem, "'%s' is not a known flag; see --help", last_argument);
}

bool read_flags(int argc, char **argv, const Usage *usage, int *first_operand, Problem *problem) {
    struct option options[MAX_FLAGS] = {0};
    char letters[2 * MAX_FLAGS];
    describe_to_getopt(usage, options, letters);
    for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (code == 'h') {
            print_help(usage);
            exit(EXIT_SUCCESS);
        }
        const Flag *flag = usage->flags;
        while (flag->name && flag_code(usage, flag) != code)
            flag++;
        if (!flag->name)
            return refuse_flag(code, argv[optind - 1], problem);
        if (!set_flag(flag, optarg, problem))
            return false;
    }
    if (first_operand)
        *first_operand = optind;
    return argc - optind <= usage->most_operands ||
           fail(problem, "unexpected argument '%s'%s; see --help",
                argv[optind + usage->most_operands],
                optind > 1 ? " (a value with spaces needs quotes)" : "");
}
