// Independent tasks, spread over the ranks: positions to analyse, or to count below. The farm on
// the leader deals them out on demand, and again if their rank is lost; a farmhand on every rank
// works through them.
#pragma once

#include "cluster/cluster.h"

// The body of MESSAGE_TASKS is an array of these.
typedef struct {
    uint64_t number;
    int perft_depth;
    bool is_last; // no more should follow
    Question question;
} FarmTask;

// The body of MESSAGE_FINDING is the task's number, and then its Finding. A count is in `nodes`.

Farm *farm_create(Cluster *cluster);
void farm_destroy(Farm *farm);
void farm_take(Farm *farm, const Message *message);

// Sets all ranks to DO_ANALYSE or DO_COUNT, once. Of the settings they use the back end, the
// network and the threads, where 0 is a rank's share of its host's cores.
Analyst *farm_open(Farm *farm, int activity, const Settings *settings, Problem *problem);
// For a farm that was opened to count.
bool farm_count(Farm *farm, const Board *board, int depth, uint64_t *leaves, Problem *problem);

Farmhand *farmhand_create(Cluster *cluster);
void farmhand_destroy(Farmhand *farmhand);
void farmhand_take(Farmhand *farmhand, const Message *message);
// Until there are new orders, or it cannot go on.
void farmhand_work(Farmhand *farmhand, const Orders *orders, const Settings *settings);
