// The search, written once for a CPU thread and a GPU warp: a state machine over an explicit stack.
// It uses integers only, so that both visit exactly the same nodes.
#pragma once

#include "engine/search/iterate.h"

// Searches until `node_limit` nodes are counted in all, or until the root has been visited, so that
// the caller can read its news. Returns false once the job is done.
INLINE bool search_advance(Searcher *searcher, uint64_t node_limit) {
    int step = searcher->step;
    for (bool paused = false; !paused;) {
        Frame *frame = &searcher->frames[searcher->ply];
        switch (step) {
        case STEP_ENTER:
            paused = searcher->nodes >= node_limit;
            if (!paused && in_team(searcher) && searcher->nodes % TEAM_LOOK_INTERVAL == 0)
                step = look_at_team(searcher);
            if (!paused && step == STEP_ENTER)
                step = step_enter(searcher, frame);
            break;
        case STEP_NEXT_PHASE: step = step_next_phase(searcher, frame); break;
        case STEP_GENERATE: step = step_generate(searcher, frame); break;
        case STEP_PICK: step = step_pick(searcher, frame); break;
        case STEP_PLAY: step = step_play(searcher, frame); break;
        case STEP_DESCEND: step = step_descend(searcher, frame); break;
        case STEP_RESUME: step = step_resume(searcher, frame); break;
        case STEP_END_LOOP: step = step_end_loop(searcher, frame); break;
        case STEP_STORE: step = step_store(searcher, frame); break;
        case STEP_RETURN: step = step_return(searcher); break;
        case STEP_REPORT_PROGRESS:
        case STEP_REPORT_RESULT:
            step = step_report(searcher, step);
            paused = true;
            break;
        default: step = step_begin_attempt(searcher); paused = step != STEP_ENTER;
        }
    }
    searcher->step = step;
    return step != STEP_FINISHED;
}
