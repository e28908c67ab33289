#include "engine/control/engine.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/words.h"
#include "engine/control/search_cache.h"
#include "engine/control/session.h"
#include "engine/cpu/cpu_code.h"
#include "engine/eval/endings.h"

#define DEVICE_TIMEOUT (15 * SECOND)

struct Engine {
    Resources resources;
    Callbacks callbacks;
    const DeviceDriver *driver;
    Settings settings;
    Session *session;
    SearchCache *cache;
    const ClusterHooks *cluster; // null when alone
    bool devices_started;        // for the current settings, whether or not any works
    bool host_is_clear;          // the TT and the histories hold nothing
    bool tt_is_resident;
};

const char *const BACKEND_NAMES[] = {"auto", "cpu", "gpu", "hybrid", NULL};

int backend_named(const char *name) {
    return choice_named(BACKEND_NAMES, word_of(name));
}

Settings engine_default_settings(void) {
    return (Settings){
        .backend = BACKEND_AUTO,
        .threads = 1,
        .hash_megabytes = 64,
        .gpu_devices = "0",
        .gpu_shape = {.warps_per_processor = 4,
                      .warps_per_history = ALL_WARPS,
                      .share_depth = 4,
                      .rules = LARGE_TEAM_RULES},
        .lines = 1,
        .overhead_milliseconds = 10,
        .skill_level = FULL_SKILL,
        .elo = 1500,
        .tablebase_probe_limit = MAX_TABLEBASE_PIECES,
        .tablebase_fifty_move_rule = true,
        .cluster_megabytes_per_second = 50,
    };
}

static void notify(void *context, const char *text) {
    const Engine *engine = context;
    if (engine->callbacks.notice)
        engine->callbacks.notice(engine->callbacks.context, text);
}

static void clear_host(Engine *engine) {
    resources_clear(&engine->resources);
    engine->host_is_clear = engine->tt_is_resident = true;
}

// ---- Devices

static void close_devices(Engine *engine) {
    resources_close_devices(&engine->resources);
    engine->devices_started = false;
}

static void start_devices(Engine *engine) {
    const Settings *settings = &engine->settings;
    if (engine->devices_started || settings->backend == BACKEND_CPU)
        return;
    engine->devices_started = true;
    int ordinals[MAX_DEVICES] = {0}, count = parse_device_list(settings->gpu_devices, ordinals);
    bool wants_all = count == 0;
    if (wants_all) {
        Problem ignored; // opening the first device will say what is wrong
        count = engine->driver->count(&count, &ignored) ? clamp_int(count, 1, MAX_DEVICES) : 1;
        for (int i = 0; i < count; i++)
            ordinals[i] = i;
    }
    if (engine->cluster)
        count = engine->cluster->divide_cards(engine->cluster->context, ordinals, count, wants_all,
                                              settings->backend != BACKEND_AUTO);
    for (int i = 0; i < count; i++) {
        DeviceConfig config = {.ordinal = ordinals[i],
                               .tt_bytes = (size_t)settings->gpu_hash_megabytes * MEGABYTE,
                               .network = engine->resources.network.network,
                               .shape = settings->gpu_shape};
        Link *link = link_open(engine->driver, &config);
        if (link)
            engine->resources.links[engine->resources.link_count++] = link;
        else
            notify(engine, "a GPU is not used: there is no memory or thread left to drive it");
    }
}

static bool devices_differ(const Engine *engine, const Settings *a, const Settings *b) {
    return (engine->cluster && (a->backend == BACKEND_AUTO) != (b->backend == BACKEND_AUTO)) ||
           (a->backend == BACKEND_CPU) != (b->backend == BACKEND_CPU) ||
           a->gpu_hash_megabytes != b->gpu_hash_megabytes ||
           strcmp(a->gpu_devices, b->gpu_devices) != 0 ||
           memcmp(&a->gpu_shape, &b->gpu_shape, sizeof a->gpu_shape) != 0;
}

// ---- Settings

static void refuse(Engine *engine, const Problem *cause, const char *consequence) {
    Problem notice;
    fail(&notice, "%.300s; %s", cause->text, consequence);
    notify(engine, notice.text);
}

static void configure_tt_and_threads(Engine *engine, Settings *wanted) {
    Problem problem;
    if (wanted->hash_megabytes != engine->settings.hash_megabytes) {
        if (tt_create(&engine->resources.tt, (size_t)max_int(wanted->hash_megabytes, 1) * MEGABYTE,
                      &problem)) {
            engine->tt_is_resident = false;
        } else {
            refuse(engine, &problem, "the table keeps its size");
            wanted->hash_megabytes = engine->settings.hash_megabytes;
        }
    }
    if (wanted->threads != engine->settings.threads &&
        !resources_set_threads(&engine->resources, clamp_int(wanted->threads, 1, MAX_THREADS),
                               &problem))
        notify(engine, problem.text);
    wanted->threads = pool_size(engine->resources.pool);
}

static void configure_network(Engine *engine, Settings *wanted) {
    Problem problem;
    bool reread = wanted->reread_network && *wanted->network_path;
    if (!reread && strcmp(wanted->network_path, engine->settings.network_path) == 0)
        return;
    if (network_load(&engine->resources.network, wanted->network_path, &problem)) {
        close_devices(engine);
        engine_forget(engine); // the TT holds the old network's scores
    } else {
        refuse(engine, &problem, "the current network stays");
        memcpy(wanted->network_path, engine->settings.network_path, sizeof wanted->network_path);
    }
}

static void configure_devices(Engine *engine, Settings *wanted) {
    int ordinals[MAX_DEVICES];
    if (parse_device_list(wanted->gpu_devices, ordinals) < 0) {
        Problem problem;
        fail(&problem, "'%.80s' is neither 'all' nor a list of up to %d GPU numbers",
             wanted->gpu_devices, MAX_DEVICES);
        refuse(engine, &problem, "the same GPUs stay");
        memcpy(wanted->gpu_devices, engine->settings.gpu_devices, sizeof wanted->gpu_devices);
    }
    if (devices_differ(engine, wanted, &engine->settings))
        close_devices(engine);
}

static void configure_tablebases(Engine *engine, const Settings *wanted) {
    Tablebases *tablebases = &engine->resources.tablebases;
    bool new_paths = (wanted->reread_tablebases && *wanted->tablebase_paths) ||
                     strcmp(wanted->tablebase_paths, engine->settings.tablebase_paths) != 0;
    if (new_paths)
        tablebases_open(tablebases, wanted->tablebase_paths, notify, engine);
    if (new_paths ||
        wanted->tablebase_fifty_move_rule != engine->settings.tablebase_fifty_move_rule)
        engine_forget(engine); // the TT may hold outcomes that no longer apply
    tablebases->probe_limit = wanted->tablebase_probe_limit;
    tablebases->fifty_move_rule = wanted->tablebase_fifty_move_rule;
}

static void configure_cache(Engine *engine, Settings *wanted) {
    Problem problem;
    bool new_path =
        wanted->reread_cache || strcmp(wanted->cache_path, engine->settings.cache_path) != 0;
    if (new_path && !search_cache_use_file(engine->cache, wanted->cache_path, &problem)) {
        refuse(engine, &problem, "the current cache stays");
        memcpy(wanted->cache_path, engine->settings.cache_path, sizeof wanted->cache_path);
    }
    if (new_path || wanted->cache_limit_megabytes != engine->settings.cache_limit_megabytes)
        search_cache_set_limit(engine->cache, wanted->cache_limit_megabytes);
}

void engine_configure(Engine *engine, Settings *settings) {
    engine_wait(engine);
    configure_tt_and_threads(engine, settings);
    configure_network(engine, settings);
    configure_devices(engine, settings);
    configure_tablebases(engine, settings);
    if (!engine->cluster || engine->cluster->leads)
        configure_cache(engine, settings);
    if (engine->cluster)
        engine->cluster->configure(engine->cluster->context, settings);
    settings->reread_network = settings->reread_tablebases = settings->reread_cache = false;
    engine->settings = *settings;
}

// ---- Life cycle and searching

Engine *engine_create(const Callbacks *callbacks, const DeviceDriver *driver, Problem *problem) {
    Engine *engine = calloc(1, sizeof *engine);
    if (!engine || !(engine->session = session_create(&engine->resources, &engine->callbacks))) {
        fail(problem, "there is not enough memory to start");
        free(engine);
        return NULL;
    }
    Resources *resources = &engine->resources;
    engine->callbacks = *callbacks;
    engine->driver = driver;
    engine->settings = engine_default_settings();
    engine->host_is_clear = true;
    resources->outgoing_written = RING_START;
    resources->random = (uint64_t)time_now();
    engine->cache = search_cache_create(notify, engine);
    if ((engine->cache || fail(problem, "there is not enough memory to start")) &&
        network_load(&resources->network, "", problem) &&
        resources_set_threads(resources, engine->settings.threads, problem) &&
        tt_create(&resources->tt, (size_t)engine->settings.hash_megabytes * MEGABYTE, problem))
        return engine;
    engine_destroy(engine);
    return NULL;
}

void engine_join(Engine *engine, const ClusterHooks *cluster) {
    engine->cluster = cluster;
}

void engine_destroy(Engine *engine) {
    if (!engine)
        return;
    engine_stop(engine);
    resources_release(&engine->resources);
    search_cache_destroy(engine->cache);
    session_destroy(engine->session);
    free(engine);
}

void engine_prepare(Engine *engine) {
    engine_wait(engine);
    start_devices(engine);
    if (!engine->tt_is_resident && engine->host_is_clear)
        clear_host(engine); // the system hands out pages on first use, which is slow
    if (engine->cluster)
        engine->cluster->prepare(engine->cluster->context, engine_network_checksum(engine));
    for (int i = 0; i < engine->resources.link_count; i++)
        link_await_open(engine->resources.links[i], DEVICE_TIMEOUT);
    relay_notices(&engine->resources, engine->cluster, &engine->callbacks);
}

void engine_forget(Engine *engine) {
    engine_wait(engine);
    if (engine->cluster)
        engine->cluster->forget(engine->cluster->context);
    if (!engine->host_is_clear)
        clear_host(engine);
    search_cache_forget(engine->cache);
    for (int i = 0; i < engine->resources.link_count; i++)
        link_forget(engine->resources.links[i]);
}

void engine_search(Engine *engine, const Game *game, const Limits *limits) {
    const Settings *settings = &engine->settings;
    engine_stop(engine);
    engine_wait(engine);
    start_devices(engine);
    double level = settings->limit_strength
                       ? skill_level_for_elo(clamp_int(settings->elo, MIN_ELO, MAX_ELO))
                       : settings->skill_level;
    SessionOptions options = {.lines = clamp_int(settings->lines, 1, MAX_LINES),
                              .devices_alone = settings->backend == BACKEND_GPU,
                              .share_depth = settings->gpu_shape.share_depth,
                              .overhead = settings->overhead_milliseconds * MILLISECOND,
                              .skill = skill_for_level(level),
                              .cache_hooks = search_cache_hooks(engine->cache),
                              .cluster = engine->cluster};
    engine->host_is_clear = false;
    session_start(engine->session, game, limits, &options);
}

void engine_stop(Engine *engine) {
    session_stop(engine->session);
}
void engine_ponder_hit(Engine *engine) {
    session_ponder_hit(engine->session);
}
bool engine_is_searching(Engine *engine) {
    return session_is_running(engine->session);
}
bool engine_wait_until(Engine *engine, Microseconds deadline) {
    return pool_wait_until(engine->resources.pool, deadline);
}
void engine_wait(Engine *engine) {
    pool_wait(engine->resources.pool);
}

int engine_working_devices(const Engine *engine) {
    int count = 0;
    for (int i = 0; i < engine->resources.link_count; i++)
        count += link_status(engine->resources.links[i]).state == LINK_READY;
    return count;
}

uint32_t engine_network_checksum(const Engine *engine) {
    return engine->resources.network.checksum;
}

Evaluation engine_evaluate(const Engine *engine, const Game *game) {
    const Board *board = &game->board;
    const NetworkFile *file = &engine->resources.network;
    int raw = evaluate_board(file->network, board);
    int score = known_ending_score(board) ? known_ending_score(board) : raw;
    if (is_drawn_by_rule(game))
        return (Evaluation){raw, 0, CERTAIN_DRAW};
    return (Evaluation){raw, normalised_centipawns(&file->win_model, board, score),
                        chances_of(&file->win_model, board, score)};
}
