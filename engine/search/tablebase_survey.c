#include "engine/search/tablebase_survey.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FEWEST_PIECES = 3, MAX_NAMED_FILES = 12, MESSAGE_SIZE = PATH_MAX + PROBLEM_SIZE };

static const char *const SUFFIXES[FILE_KINDS] = {[WDL_FILE] = ".rtbw", [DTZ_FILE] = ".rtbz"};
#define MATE_TABLE_SUFFIX ".rtbm" // of no use here, but Fathom looks at these too

typedef struct {
    Survey *survey;
    Notify notify;
    void *context;
} Surveyor;

__attribute__((format(printf, 2, 3))) static void tell(const Surveyor *surveyor, const char *format,
                                                       ...) {
    char text[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    surveyor->notify(surveyor->context, text);
}

// ---- The endings that there can be

// The first side has more pieces, or else more of the best type in which the sides differ.
static bool white_comes_first(const Material *material) {
    int surplus = 0, best_difference = 0;
    for (int type = PAWN; type < KING; type++) {
        int difference = material->counts[WHITE][type] - material->counts[BLACK][type];
        surplus += difference;
        best_difference = difference ? difference : best_difference;
    }
    return surplus ? surplus > 0 : best_difference >= 0;
}

void name_material(Material *material) {
    char *letter = material->name;
    for (int side = WHITE; side <= BLACK; side++) {
        for (int type = KING; type >= PAWN; type--)
            for (int i = 0; i < material->counts[side][type]; i++)
                *letter++ = " PNBRQK"[type];
        *letter++ = side == WHITE ? 'v' : '\0';
    }
}

// Adds `left` more pieces in every way. Choices count through White's types and then Black's.
static void list_endings(Survey *survey, Material material, int first_choice, int left) {
    if (left == 0 && white_comes_first(&material)) {
        name_material(&material);
        survey->endings[survey->ending_count++].material = material;
    }
    for (int choice = first_choice; left > 0 && choice < 2 * QUEEN; choice++) {
        Material larger = material;
        larger.counts[choice / QUEEN][QUEEN - choice % QUEEN]++;
        list_endings(survey, larger, choice, left - 1);
    }
}

// ---- Their files

static bool check_open_file(int file, int kind, const Material *material, Problem *problem) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(problem, "is not a regular file");
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return fail(problem, "is empty");
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED)
        return fail(problem, "cannot be mapped: %s", strerror(errno));
    madvise(bytes, size, MADV_RANDOM); // reading ahead would fetch far more than the samples
    bool sound = tablebase_file_check(bytes, size, kind, material, problem);
    munmap(bytes, size);
    return sound;
}

static bool check_file(const char *path, int kind, const Material *material, Problem *problem) {
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); // a named pipe must not block
    if (file < 0)
        return fail(problem, "cannot be read: %s", strerror(errno));
    bool sound = check_open_file(file, kind, material, problem);
    close(file);
    return sound;
}

static bool find_file(char path[PATH_MAX], const char *folder, const Ending *ending,
                      const char *suffix) {
    struct stat status;
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, ending->material.name, suffix) < PATH_MAX &&
           lstat(path, &status) == 0;
}

static void survey_ending(const Surveyor *surveyor, const char *folder, Ending *ending) {
    Survey *survey = surveyor->survey;
    char path[PATH_MAX];
    for (int kind = 0; kind < FILE_KINDS; kind++) {
        if (ending->paths[kind] || !find_file(path, folder, ending, SUFFIXES[kind]))
            continue;
        Problem problem;
        if (check_file(path, kind, &ending->material, &problem)) {
            ending->paths[kind] = realpath(path, NULL);
        } else {
            tell(surveyor, "tablebase file %s %s; it is not used", path, problem.text);
            survey->has_bad_files = ending->rejected[kind] = true;
        }
    }
    survey->has_bad_files |= find_file(path, folder, ending, MATE_TABLE_SUFFIX);
    if (ending->paths[WDL_FILE])
        survey->largest = max_int(survey->largest, ending->material.pieces);
}

static void survey_folder(const Surveyor *surveyor, const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) {
        tell(surveyor, "tablebase folder %s cannot be read: %s", folder, strerror(errno));
        return;
    }
    closedir(listing);
    for (int i = 0; i < surveyor->survey->ending_count; i++)
        survey_ending(surveyor, folder, &surveyor->survey->endings[i]);
}

// ---- The report

// Those that a complete set of this size would have. A bad file has had its message already.
static void tell_of_missing_files(const Surveyor *surveyor) {
    const Survey *survey = surveyor->survey;
    char names[MAX_NAMED_FILES * sizeof " KQRBvKQR.rtbw"] = "";
    int missing = 0, length = 0;
    for (int i = 0; i < survey->ending_count; i++) {
        const Ending *ending = &survey->endings[i];
        for (int kind = 0; kind < FILE_KINDS && ending->material.pieces <= survey->largest; kind++)
            if (!ending->paths[kind] && !ending->rejected[kind] && missing++ < MAX_NAMED_FILES)
                length += sprintf(names + length, " %s%s", ending->material.name, SUFFIXES[kind]);
    }
    if (missing > MAX_NAMED_FILES)
        tell(surveyor, "tablebase files are missing:%s and %d more", names,
             missing - MAX_NAMED_FILES);
    else if (missing > 0)
        tell(surveyor, "tablebase files are missing:%s", names);
}

static void tell_of_findings(const Surveyor *surveyor, const char *folders) {
    const Survey *survey = surveyor->survey;
    int found[FILE_KINDS] = {0};
    for (int i = 0; i < survey->ending_count; i++)
        for (int kind = 0; kind < FILE_KINDS; kind++)
            found[kind] += survey->endings[i].paths[kind] && survey->endings[i].paths[WDL_FILE];
    if (survey->largest == 0)
        tell(surveyor, "found no usable tablebases (.rtbw files) in %s", folders);
    else
        tell(surveyor, "found %d WDL and %d DTZ tablebases of up to %d pieces", found[WDL_FILE],
             found[DTZ_FILE], survey->largest);
}

Survey *survey_create(const char *folders, Notify notify, void *context) {
    Survey *survey = calloc(1, sizeof *survey);
    if (!survey)
        return NULL;
    for (int pieces = FEWEST_PIECES; pieces <= MAX_TABLEBASE_PIECES; pieces++) {
        Material kings = {.counts = {{[KING] = 1}, {[KING] = 1}}, .pieces = pieces};
        list_endings(survey, kings, 0, pieces - 2);
    }
    Surveyor surveyor = {survey, notify, context};
    for (const char *rest = folders; *(rest += strspn(rest, ":")); rest += strcspn(rest, ":")) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)strcspn(rest, ":"), rest);
        survey_folder(&surveyor, folder);
    }
    tell_of_missing_files(&surveyor);
    tell_of_findings(&surveyor, folders);
    return survey;
}

void survey_destroy(Survey *survey) {
    for (int i = 0; i < survey->ending_count; i++)
        for (int kind = 0; kind < FILE_KINDS; kind++)
            free(survey->endings[i].paths[kind]);
    free(survey);
}

// ---- A folder without the bad files

static bool link_ending(const Ending *ending, const char *folder) {
    char path[PATH_MAX];
    for (int kind = 0; kind < FILE_KINDS; kind++) {
        snprintf(path, sizeof path, "%s/%s%s", folder, ending->material.name, SUFFIXES[kind]);
        if (ending->paths[kind] && symlink(ending->paths[kind], path) != 0)
            return false;
    }
    return true;
}

char *survey_link_files(const Survey *survey, Problem *problem) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent || strchr(parent, ':')) // Fathom would split the path at a colon
        parent = P_tmpdir;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/glissade-tablebases-XXXXXX", parent);
    char *folder = mkdtemp(pattern) ? strdup(pattern) : NULL;
    bool linked = folder;
    for (int i = 0; linked && i < survey->ending_count; i++)
        linked = link_ending(&survey->endings[i], folder);
    if (linked)
        return folder;
    fail(problem, "tablebases are not used: cannot set the sound files apart in %s: %s", parent,
         strerror(errno));
    remove_linked_files(folder);
    return NULL;
}

void remove_linked_files(char *folder) {
    DIR *listing = folder ? opendir(folder) : NULL;
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            if (entry->d_name[0] != '.')
                unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
        rmdir(folder);
    }
    free(folder);
}
