// Finds the sound Syzygy files in a list of folders, and tells of those that are missing or bad.
#pragma once

#include "engine/search/tablebase_file.h"

enum { MAX_MATERIALS = 1511 }; // the endings of three to seven pieces

typedef struct {
    Material material;
    char *paths[FILE_KINDS]; // absolute; null unless a sound file was found
    bool rejected[FILE_KINDS];
} Ending;

typedef struct {
    Ending endings[MAX_MATERIALS]; // fewest pieces first
    int ending_count;
    int largest;        // pieces in the largest sound win/draw/loss table
    bool has_bad_files; // that Fathom would open if it were given the folders
} Survey;

// Fills in the name from the counts.
void name_material(Material *material);

// Returns null if there is no memory.
Survey *survey_create(const char *folders, Notify notify, void *context);
void survey_destroy(Survey *survey);

// Makes a temporary folder of links to the sound files. Returns its path, or null with the cause.
char *survey_link_files(const Survey *survey, Problem *problem);
// Removes such a folder and frees its path, which may be null.
void remove_linked_files(char *folder);
