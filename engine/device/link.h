// The host's side of a device. A thread of its own makes every call to the driver, so that a
// device that is slow, hung or broken can never hold up the answer.
#pragma once

#include "engine/base/parallel.h"
#include "engine/device/driver.h"
#include "engine/search/mate_prover.h"

typedef struct Link Link;

// What a link may use of a running search. It lets go of all of it in link_end_search().
typedef struct {
    const Job *job;
    TranspositionTable tt;
    RingWriter outgoing; // entries on their way to all devices
    uint32_t read_from;  // the first of them that is wanted
    bool relay;          // pass this device's entries on to the others
    bool host_searches;  // so it has a use for shallow entries
    const uint64_t *latest_iteration;
    const MateProblem *mate_problem; // takes the device's verdicts; null if there is no proof
    int mate_moves;
    void (*offer)(void *context, const Progress *progress, int source);
    void *context;
    int source;
} LinkedSearch;

enum { LINK_OPENING, LINK_READY, LINK_FAILED };

typedef struct {
    int state;
    uint64_t nodes;              // of the current search
    uint32_t root_move;          // see root_move_in_hand()
    int hashfull;                // of the device's TT
    Microseconds last_active_at; // when the node count last rose, or the search began
} LinkStatus;

// Starts opening the device. Null if there is no memory or thread for it.
Link *link_open(const DeviceDriver *driver, const DeviceConfig *config);
// Waits only briefly for the device; one that does not answer is left behind.
void link_close(Link *link);
// A device that is still opening after `timeout` counts as failed.
void link_await_open(Link *link, Microseconds timeout);

// Empties the device's TT and histories before its next search.
void link_forget(Link *link);
void link_begin_search(Link *link, const LinkedSearch *search);
void link_end_search(Link *link);

LinkStatus link_status(Link *link);
// Takes the message for the user, if one is waiting.
bool link_take_notice(Link *link, Problem *notice);

// A faulty card must not make the engine play an illegal move, and may write at any moment. So its
// memory is read once, as far as the job has lines, and the copy is checked. False if it is
// unsound.
bool copy_checked_progress(Progress *copy, const Progress *published, const Job *job);
