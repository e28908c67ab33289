// The cluster as an engine sees it. On the leader, all that the engine is told becomes orders.
#include "cluster/cluster.h"

#define PREPARATION_PATIENCE (30 * SECOND) // for starting GPUs and clearing large tables

static void issue(Cluster *cluster, int activity, const Settings *settings) {
    cluster->orders.activity = activity;
    roll_issue(cluster->roll, &cluster->orders, settings);
    roll_report(cluster->roll, cluster->orders.serial, 0, true);
}

static void configure(void *context, const Settings *settings) {
    Cluster *cluster = context;
    if (!cluster->allies.leads)
        return;
    cluster->orders.topology = settings->cluster_topology;
    cluster->orders.megabytes_per_second = settings->cluster_megabytes_per_second;
    cluster->orders.network_readings += settings->reread_network;
    cluster->orders.tablebase_readings += settings->reread_tablebases;
    cluster->is_prepared = false;
    issue(cluster, DO_REST, settings);
}

static void forget(void *context) {
    Cluster *cluster = context;
    split_forget(cluster->split);
    if (!cluster->allies.leads)
        return;
    cluster->orders.epoch++;
    cluster->is_prepared = false;
    issue(cluster, DO_REST, NULL);
}

static void prepare(void *context, uint32_t network_checksum) {
    Cluster *cluster = context;
    if (!cluster->allies.leads || cluster->is_prepared)
        return;
    cluster->orders.preparations++;
    cluster->orders.network_checksum = network_checksum;
    cluster->is_prepared = true;
    issue(cluster, DO_REST, NULL);
    roll_await_obedience(cluster->roll, PREPARATION_PATIENCE);
}

static bool take_notice(void *context, Problem *notice) {
    return roll_take_notice(((Cluster *)context)->roll, notice);
}

static void begin(void *context, const Job *job, uint32_t network_checksum, Table table,
                  RingWriter traffic) {
    Cluster *cluster = context;
    Orders *orders = &cluster->orders;
    sharing_attach(cluster->sharing, table, traffic, orders->epoch, orders->megabytes_per_second);
    if (!cluster->allies.leads)
        return;
    orders->job = *job;
    orders->network_checksum = network_checksum;
    split_begin(cluster->split, orders->serial + 1, job); // before any verdict can come
    issue(cluster, DO_SEARCH, NULL);
}

static Advice consult(void *context, const Situation *situation) {
    Cluster *cluster = context;
    return split_consult(cluster->split, cluster->orders.serial, situation);
}

static void end(void *context) {
    Cluster *cluster = context;
    sharing_detach(cluster->sharing);
    if (cluster->allies.leads)
        issue(cluster, DO_REST, NULL);
}

void allies_init(Cluster *cluster) {
    cluster->allies = (Allies){.context = cluster,
                               .leads = cluster->roster.rank == LEADER,
                               .place = cluster->roster.place,
                               .host_size = cluster->roster.host_size,
                               .configure = configure,
                               .forget = forget,
                               .prepare = prepare,
                               .take_notice = take_notice,
                               .begin = begin,
                               .consult = consult,
                               .end = end};
}
