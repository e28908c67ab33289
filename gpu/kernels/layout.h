// The host and the kernels are built by different compilers, and for Windows by the rules of
// different systems. They must still lay out alike all that they share.
#pragma once

#include "engine/analysis/queue.h"
#include "engine/cache/distance.h"
#include "gpu/kernels/perft.h"
#include "gpu/kernels/proof.h"
#include "gpu/kernels/search.h"
#include "gpu/kernels/selfplay.h"
#include "gpu/kernels/solo.h"
#include "gpu/kernels/teams.h"

// clang-format off
#define SHARED_TYPES(X) \
    X(Searcher, 1) X(Frame, 2) X(PlyData, 3) X(Histories, 4) X(Root, 5) X(Job, 6) X(Team, 7) \
    X(Mailbox, 8) X(TeamMemory, 9) X(SoloMemory, 10) X(Teams, 11) X(Queue, 12) X(TaskClaim, 13) \
    X(AnalysisTask, 14) X(AnalysisResult, 15) X(SelfplayPlan, 16) X(SelfplayState, 17) \
    X(Player, 18) X(ScheduledGame, 19) X(TrainingRecord, 20) X(Board, 21) X(Tile, 22) \
    X(Branch, 23) X(Listing, 24) X(CachedSides, 25) X(ProofMemory, 26) X(MateProblem, 27) \
    X(MateProver, 28)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): a term of the sum
#define LAYOUT_TERM(type, weight) +(sizeof(type) * 65599 + __alignof__(type)) * (weight)
#define SHARED_LAYOUT ((offsetof(Searcher, frames) SHARED_TYPES(LAYOUT_TERM)) % INT32_MAX)
