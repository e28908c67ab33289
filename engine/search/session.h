// One search from `go` to the best move, over CPU threads and devices. The first thread conducts:
// besides searching, it keeps the clock, reports, and gives the answer.
#pragma once

#include "engine/search/handicap.h"
#include "engine/search/recall.h"
#include "engine/search/report.h"
#include "engine/search/shift.h"

typedef struct {
    int lines;
    bool devices_alone; // CPU threads search only while no device does
    int exchange_depth;
    Microseconds overhead;
    Handicap handicap;
    Recaller recaller;
    const Allies *allies; // null when alone
} SessionOptions;

typedef struct Session Session;

Session *session_create(Crew *crew, const Callbacks *callbacks);
void session_destroy(Session *session);

// The crew's pool must be idle.
void session_start(Session *session, const Game *game, const Limits *limits,
                   const SessionOptions *options);
void session_stop(Session *session);
void session_ponder_hit(Session *session);
// True from the start until just before the best move is given.
bool session_is_running(Session *session);

// Passes on what the devices and the allies have to tell the user.
void relay_notices(const Crew *crew, const Allies *allies, const Callbacks *callbacks);
