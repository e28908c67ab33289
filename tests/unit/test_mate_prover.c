// Provers that divide one question between them, against one that works alone.
#include <string.h>

#include "engine/base/array.h"
#include "engine/cpu/cpu_code.h"
#include "engine/search/mate_prover.h"
#include "tests/support/check.h"
#include "tests/support/games.h"

enum { PROVERS = 12, MOVES = 4, TABLE_WORDS = 1 << 16, NODES_PER_TURN = 8 };

static const char *const POSITIONS[] = {"kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1",
                                        "r3k2r/ppp2ppp/2n5/8/8/2N5/PPP2PPP/R3K2R w KQkq - 0 1",
                                        "7k/8/8/5K2/8/8/8/R7 w - - 0 1",
                                        "6k1/8/8/4K3/8/8/8/Q7 w - - 0 1",
                                        "8/8/8/4k3/8/8/8/KR6 w - - 0 1",
                                        "3k4/8/8/8/8/8/2R5/KR6 w - - 95 80",
                                        "5n2/KR2p3/2pp4/k2p4/P7/pPpN2Bb/5pp1/5rq1 w - - 0 1"};

static MateProver provers[PROVERS];
static uint64_t table[TABLE_WORDS];
static WordPair ring[RING_SLOTS];
static uint32_t ring_end;
static MateProblem problem;

static void begin(const Game *game) {
    memset(table, 0, sizeof table);
    mate_problem_init(&problem, game, MOVES, table, sizeof table);
}

// The verdict of the first to end. The others must agree.
static Verdict prove(const Game *game, int count) {
    Verdict first = VERDICT_OPEN;
    for (int i = 0; i < count; i++) {
        prover_init(&provers[i], &problem, count > 1 ? i + 1 : 0);
        prover_enter(&provers[i], &game->board, MOVES);
    }
    for (int ended = 0; ended < count;) {
        ended = 0;
        for (MateProver *prover = provers; prover < provers + count; prover++) {
            if (!fastest_cpu_code()->advance_proof(prover, prover->nodes + NODES_PER_TURN))
                continue;
            first = first == VERDICT_OPEN ? prover->verdict : first;
            assert_int_equal(prover->verdict, first);
            ended++;
        }
    }
    return first;
}

TEST(many_provers_agree_with_one_and_spare_it_the_work) {
    int mates = 0;
    for (int i = 0; i < COUNT_OF(POSITIONS); i++) {
        Game game = game_from(POSITIONS[i]);
        begin(&game);
        Verdict alone = prove(&game, 1);
        mates += alone == VERDICT_SUCCEEDS;

        begin(&game);
        ring_end = 0;
        problem.outbox = (RingWriter){ring, &ring_end};
        assert_int_equal(prove(&game, PROVERS), alone);

        begin(&game);
        for (uint32_t position = 0; position < ring_end; position++)
            import_verdict(&problem, ring[position]);
        assert_int_equal(prove(&game, 1), alone);
        assert_int_equal(provers[0].nodes, 1);
    }
    assert_in_range(mates, 2, COUNT_OF(POSITIONS) - 2);
}
