// Stands in for the tablebases in a build without Fathom.
#include "engine/search/tablebase.h"

void tablebases_open(Tablebases *tablebases, const char *paths, Notify notify, void *context) {
    tablebases->largest = 0;
    if (*paths)
        notify(context, "tablebases are not used: this build has no Fathom library");
}

void tablebases_close(Tablebases *tablebases) {
    tablebases->largest = 0;
}

TablebaseProbe tablebases_probe(const Tablebases *tablebases) {
    (void)tablebases;
    return (TablebaseProbe){0};
}

bool tablebases_rank_root(const Tablebases *tablebases, const Job *job, RootRanking *ranking) {
    (void)tablebases, (void)job, (void)ranking;
    return false;
}
