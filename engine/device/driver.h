// What the engine needs from a device that searches. The engine knows nothing else about it.
#pragma once

#include "engine/search/io_warp.h"

enum { MAX_TEAM_WARPS = 12 };  // searchers that may be asked of a processor; it may hold fewer
enum { LEAST_PROCESSORS = 2 }; // one is the IO warp's
enum { ALL_WARPS = 10000 };    // more than any team has
// A host that searches also takes entries this much shallower than the share depth.
enum { SHALLOW_PLIES = 2 };

typedef struct {
    int processors;          // the most to use; 0 is all
    int warps_per_processor; // that search
    int warps_per_history;   // how many warps share one set of histories
    int share_depth;         // TT entries this deep cross the bus
    TeamRules rules;
} TeamShape;

typedef struct {
    int ordinal;
    size_t tt_bytes; // 0 leaves it to the device
    Network network; // in host memory; needed only while opening
    TeamShape shape;
} DeviceConfig;

enum { DEVICE_NAME_SIZE = 256 };

typedef struct {
    char name[DEVICE_NAME_SIZE];
    size_t tt_bytes; // less than asked for if memory was short
    int warps;
    Mailbox *mailbox;
} DeviceInfo;

// All calls for one device come from one thread, and only `open` and `close` should block. After a
// call has failed, only `close` follows.
typedef struct {
    bool (*count)(int *devices, Problem *problem);
    void *(*open)(const DeviceConfig *config, DeviceInfo *info, Problem *problem);
    // Takes a job, after emptying the TT and the histories if `forget` is set.
    bool (*begin)(void *device, const Job *job, bool forget, Problem *problem);
    // Starts searching for some tens of milliseconds, or until the mailbox says stop.
    bool (*launch)(void *device, Problem *problem);
    bool (*poll)(void *device, bool *running, Problem *problem);
    void (*close)(void *device);
} DeviceDriver;
