// A device's side of its link to the host. One warp of the team does not search: this IO warp
// carries TT entries in and results out, so that the others never touch the bus to read.
#pragma once

#include "engine/search/progress.h"
#include "engine/search/searcher.h"

// Host memory that a device can reach. Every word has one writer.
typedef struct {
    WordPair to_device[RING_SLOTS], to_host[RING_SLOTS];
    WordPair verdicts[RING_SLOTS]; // of the device's mate provers

    uint64_t latest_iteration; // host
    uint32_t wanted_depth;     // host: of the entries that the device sends; fixed during a search
    uint32_t mate_moves;       // host: of the mate that it is proving, or 0; fixed too
    uint32_t stop;             // host: end the launch now
    uint32_t taken;            // host: the number of the last progress that it has copied

    uint32_t
        published; // device: the number of `progress`, which it leaves alone until that is taken
    uint32_t hashfull;               // device: of its TT
    uint32_t root_move;              // device: see root_move_in_hand()
    uint64_t nodes;                  // device: of this search
    uint64_t preempted_microseconds; // device: in this search, while another process had the card
    Progress progress;
} Mailbox;

// What a team shares, in the device's own memory.
typedef struct {
    Root root;
    uint32_t busy[1 << BUSY_BITS];
    uint64_t refutations[1 << REFUTATION_BITS];
    uint64_t nodes;
    uint32_t stop, root_move;
    uint32_t published_updates;                     // root.updates when progress was last published
    uint32_t entries_out, entries_in, verdicts_out; // positions in the rings
} Team;

INLINE void team_start_root(Root *root) {
    root->job.extra_margin = TEAM_ASPIRATION_MARGIN;
    root_start(root);
}

// Readies a team for the job in its root. On one lane; also clear `busy` and `refutations`.
INLINE void team_start(Team *team) {
    team_start_root(&team->root);
    team->nodes = 0;
    team->stop = team->root_move = team->published_updates = 0;
}

// What a searcher tells its team between two turns. Returns false when it should stop.
INLINE bool team_count_nodes(Team *team, const Searcher *searcher, uint64_t new_nodes) {
    if (is_first_lane()) {
        shared_add64(&team->nodes, new_nodes);
        if (searcher->id == 0)
            shared_store32(&team->root_move, root_move_in_hand(searcher));
    }
    return !lanes_first(shared_load32(&team->stop));
}

INLINE void publish_progress(Team *team, Mailbox *mailbox, const TranspositionTable *tt) {
    Root *root = &team->root;
    if (!lanes_first(is_first_lane() && shared_load32(&root->updates) != team->published_updates &&
                     acquire_word(&mailbox->taken) == shared_load32(&mailbox->published) &&
                     try_lock(&root->lock)))
        return;
    lanes_sync();
    copy_progress(&mailbox->progress, root);
    lanes_sync();
    if (is_first_lane()) {
        team->published_updates = root->updates;
        unlock(&root->lock);
    }
    uint32_t hashfull = (uint32_t)tt_hashfull(tt);
    if (is_first_lane()) {
        shared_store32(&mailbox->hashfull, hashfull);
        release_word(&mailbox->published, shared_load32(&mailbox->published) + 1);
    }
}

// The lanes read a slot each, and take the entries before the first gap. Returns their number.
INLINE int import_entries(Team *team, const Mailbox *mailbox, const TranspositionTable *tt) {
    uint32_t position = team->entries_in;
    WordPair sealed;
    bool fresh = ring_read(mailbox->to_device, position + (uint32_t)lane_id(), &sealed);
    uint32_t count = lanes_min(fresh ? LANES : (uint32_t)lane_id());
    if ((uint32_t)lane_id() < count)
        tt_import(tt, sealed);
    lanes_sync();
    if (is_first_lane())
        team->entries_in = position + count;
    lanes_sync();
    return (int)count;
}

// A team keeps a mate of its own, however deep the others are.
INLINE bool lags_behind(const Root *root, IterationResult latest_iteration) {
    return shared_load32(&root->depth) < latest_iteration.depth &&
           !is_decisive(shared_load16(&root->slots[0].line.score));
}

// A CPU thread is many times as fast as a warp, and so often ends an iteration first. The team then
// goes on from that result, instead of finding it again. On one lane.
INLINE void catch_up(Root *root, IterationResult latest_iteration) {
    if (!lags_behind(root, latest_iteration) || !try_lock(&root->lock))
        return;
    if (lags_behind(root, latest_iteration)) {
        Slot *slot = root->slots;
        slot->line.moves[0] = latest_iteration.move;
        slot->line.length = 1;
        slot->line.score = latest_iteration.score;
        slot->line.depth = slot->line.selective_depth = (uint8_t)latest_iteration.depth;
        slot->line.bound = BOUND_EXACT;
        shared_store32(&slot->finished, latest_iteration.depth);
        open_windows(&root->job, slot);
        shared_store32(&root->depth, latest_iteration.depth);
    }
    unlock(&root->lock);
}

// One round of the IO warp's work. Returns false when the host has asked the team to stop.
INLINE bool io_warp_round(Team *team, Mailbox *mailbox, const TranspositionTable *tt) {
    const int max_entries = 256;
    for (int taken = 0; taken < max_entries && import_entries(team, mailbox, tt) == LANES;)
        taken += LANES;
    publish_progress(team, mailbox, tt);
    bool stop = lanes_first(shared_load32(&mailbox->stop));
    if (is_first_lane()) {
        IterationResult latest_iteration;
        latest_iteration.word = shared_load64(&mailbox->latest_iteration);
        catch_up(&team->root, latest_iteration);
        shared_store64(&mailbox->nodes, shared_load64(&team->nodes));
        shared_store32(&mailbox->root_move, shared_load32(&team->root_move));
        shared_store32(&team->stop, stop);
    }
    lanes_sync();
    return !stop;
}
