#include "engine/search/tablebase_fathom.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <tbprobe.h>
#include <unistd.h>

// SIGBUS comes from a file that shrinks or a disk that fails; the others from unseen damage.
static const int FAULT_SIGNALS[] = {SIGBUS, SIGSEGV, SIGABRT};
enum { FAULT_SIGNAL_COUNT = sizeof FAULT_SIGNALS / sizeof FAULT_SIGNALS[0] };

// Global, as Fathom's tables and the signal handlers are.
static struct {
    bool is_open, fault_taken;
    char *linked_files;
    struct sigaction earlier_actions[FAULT_SIGNAL_COUNT];
    uint32_t has_faulted; // atomic
    char faulty_pieces[MAX_TABLEBASE_PIECES + sizeof "v"];
} fathom;

static _Thread_local sigjmp_buf *volatile way_out; // set while this thread is in a look-up

// ---- Faults. Fathom has no other way back from one, and a look-up holds nothing to release.

static void restore_signals(void) {
    for (int i = 0; i < FAULT_SIGNAL_COUNT; i++)
        sigaction(FAULT_SIGNALS[i], &fathom.earlier_actions[i], NULL);
}

static void on_fault(int signal, siginfo_t *details, void *context) {
    if (way_out) {
        // Unblocks the signal, as a return would. Saving the mask would slow every look-up.
        pthread_sigmask(SIG_SETMASK, &((const ucontext_t *)context)->uc_sigmask, NULL);
        siglongjmp(*way_out, 1);
    }
    restore_signals(); // not ours: a real fault recurs on return, and a sent signal is sent again
    if (details->si_code <= 0)
        raise(signal);
}

static void catch_signals(void) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    for (int i = 0; i < FAULT_SIGNAL_COUNT; i++)
        sigaction(FAULT_SIGNALS[i], &action, &fathom.earlier_actions[i]);
}

static void note_fault(const Board *board) {
    if (shared_swap32(&fathom.has_faulted, true))
        return;
    Material material = {0};
    for (Bitboard pieces = occupied_squares(board); pieces;) {
        int square = pop_square(&pieces);
        material.counts[side_at(board, square)][type_at(board, square)]++;
    }
    name_material(&material);
    strcpy(fathom.faulty_pieces, material.name);
}

const char *fathom_take_fault(void) {
    if (!fathom.has_faulted || fathom.fault_taken)
        return NULL;
    fathom.fault_taken = true;
    return fathom.faulty_pieces;
}

// ---- Look-ups

#define FATHOM_POSITION(board)                                                                     \
    side_pieces(board, WHITE), side_pieces(board, BLACK), type_pieces(board, KING),                \
        type_pieces(board, QUEEN), type_pieces(board, ROOK), type_pieces(board, BISHOP),           \
        type_pieces(board, KNIGHT), type_pieces(board, PAWN), 0, 0, (board)->passant,              \
        (board)->side == WHITE

// With `move_results` it reads the distance tables, and fills in a result for each legal move.
static unsigned look_up(const Board *board, unsigned *move_results) {
    sigjmp_buf here;
    if (sigsetjmp(here, false)) {
        way_out = NULL;
        note_fault(board);
        return TB_RESULT_FAILED;
    }
    way_out = &here;
    unsigned result = move_results ? tb_probe_root(FATHOM_POSITION(board), move_results)
                                   : tb_probe_wdl(FATHOM_POSITION(board));
    way_out = NULL;
    return result;
}

bool fathom_probe_wdl(const Board *board, int *wdl) {
    unsigned result = look_up(board, NULL);
    if (result > TB_WIN)
        return false;
    *wdl = (int)result - TB_DRAW;
    return true;
}

static bool is_result_of(unsigned result, Move move) {
    int promotes = (int)TB_GET_PROMOTES(result); // counts down from the queen
    return (int)TB_GET_FROM(result) == move_from(move) && (int)TB_GET_TO(result) == move_to(move) &&
           (promotes ? KING - promotes : NO_PIECE) == promoted_type(move);
}

bool fathom_probe_distances(const Board *board, const Move *moves, int count, int *distances) {
    unsigned results[TB_MAX_MOVES] = {TB_RESULT_FAILED};
    if (look_up(board, results) == TB_RESULT_FAILED)
        return false;
    for (int i = 0; i < count; i++) {
        const unsigned *result = results;
        while (*result != TB_RESULT_FAILED && !is_result_of(*result, moves[i]))
            result++;
        if (*result == TB_RESULT_FAILED)
            return false;
        distances[i] = (int)TB_GET_DTZ(*result) * (TB_GET_WDL(*result) < TB_DRAW ? -1 : 1);
    }
    return true;
}

// ---- Loading

static Board scatter_pieces(const Material *material, uint64_t *random) {
    enum { RANK_SQUARES = 8 }; // the first and last ranks stay empty, for the pawns' sake
    Board board = {0};
    for (int side = WHITE; side <= BLACK; side++)
        for (int type = PAWN; type <= KING; type++)
            for (int left = material->counts[side][type]; left > 0;) {
                int square = RANK_SQUARES + random_below(random, SQUARES - 2 * RANK_SQUARES);
                if (type_at(&board, square) == NO_PIECE)
                    put_piece(&board, side, type, square), left--;
            }
    return board;
}

static bool has_contact(const Board *board) {
    Bitboard occupied = occupied_squares(board);
    for (Bitboard pieces = occupied; pieces;) {
        int square = pop_square(&pieces);
        if (attackers_of(board, square, occupied) & side_pieces(board, !side_at(board, square)))
            return true;
    }
    return false;
}

// Fathom loads a table at its first use, and Debian builds it without the lock for that. Once all
// are loaded, look-ups only read. A position without captures is sure to reach its own table.
static void load_table(const Material *material) {
    uint64_t random = 0;
    Board board;
    do
        board = scatter_pieces(material, &random);
    while (has_contact(&board));
    look_up(&board, NULL);
}

// Fathom exits if it cannot map a file, as happens under `ulimit -v`.
static bool fits_address_space(const Survey *survey, Problem *problem) {
    size_t total = 0;
    struct stat status;
    for (int i = 0; i < survey->ending_count; i++)
        for (int kind = 0; kind < FILE_KINDS; kind++)
            if (survey->endings[i].paths[kind] &&
                stat(survey->endings[i].paths[kind], &status) == 0)
                total += (size_t)status.st_size + (size_t)getpagesize();
    void *space = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        return fail(problem, "tablebases are not used: cannot map %zu bytes: %s", total,
                    strerror(errno));
    munmap(space, total);
    return true;
}

bool fathom_open(const Survey *survey, const char *folders, Problem *problem) {
    if (!fits_address_space(survey, problem))
        return false;
    // Fathom takes folders, not files, and writes to standard output about those it dislikes.
    if (survey->has_bad_files && !(fathom.linked_files = survey_link_files(survey, problem)))
        return false;
    tb_init(fathom.linked_files ? fathom.linked_files : folders);
    fathom.is_open = true;
    fathom.has_faulted = fathom.fault_taken = false;
    catch_signals();
    for (int i = 0; i < survey->ending_count; i++)
        if (survey->endings[i].paths[WDL_FILE])
            load_table(&survey->endings[i].material);
    return true;
}

// Fathom reports each table that it unmaps as the error "Success". tb_free() is of no use: no
// tables can be loaded after it.
static void unload_quietly(void) {
    int errors = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool silenced = errors >= 0 && nowhere >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
    tb_init("");
    if (silenced)
        dup2(errors, STDERR_FILENO);
    if (errors >= 0)
        close(errors);
    if (nowhere >= 0)
        close(nowhere);
}

void fathom_close(void) {
    if (!fathom.is_open)
        return;
    restore_signals();
    unload_quietly();
    remove_linked_files(fathom.linked_files);
    fathom.linked_files = NULL;
    fathom.is_open = false;
}
