// For `selftest`: the kernel that plays games, with its helper warps, against a CPU thread.
#pragma once

#include "uci/commands/command.h"
#include "uci/commands/positions.h"

// Searches each bench position with a team of one on either, which has no chance in it, and says
// where the nodes, the score and the move agree.
bool check_team(const Hardware *hardware, Network network, int depth, bool agrees[BENCH_POSITIONS],
                Problem *problem);
