// What the engine makes of the tablebases: outcomes for the search, and ranks for the root's moves.
#include "engine/search/tablebase.h"

#include "engine/search/tablebase_fathom.h"

// While the fifty-move count is sure to be reset by this ply, moves of one outcome rank alike, and
// the search picks the natural one. Beyond it, only the distance counts.
enum { FREE_CHOICE_PLIES = FIFTY_MOVE_PLIES / 2 };
enum { TOP_RANK = 1 << 16, CERTAIN_RANK_BONUS = TOP_RANK };

// Whoever opened the process's one set of tables hears of faults in them.
static struct {
    Notify notify;
    void *context;
} listener;

void tablebases_open(Tablebases *tablebases, const char *paths, Notify notify, void *context) {
    tablebases_close(tablebases);
    if (!*paths)
        return;
    Survey *survey = survey_create(paths, notify, context);
    if (!survey) {
        notify(context, "tablebases are not used: there is not enough memory");
        return;
    }
    fathom_close(); // another engine of this process may have had tables
    Problem problem;
    if (survey->largest == 0 || fathom_open(survey, paths, &problem))
        tablebases->largest = survey->largest;
    else
        notify(context, problem.text);
    listener.notify = notify;
    listener.context = context;
    survey_destroy(survey);
}

void tablebases_close(Tablebases *tablebases) {
    if (tablebases->largest > 0)
        fathom_close();
    tablebases->largest = 0;
}

static int max_pieces(const Tablebases *tablebases) {
    return min_int(tablebases->largest, tablebases->probe_limit);
}

static int sign_of(int number) {
    return (number > 0) - (number < 0);
}

// Searchers cannot send notices, so their faults are told before the next search.
static void tell_of_fault(const Tablebases *tablebases) {
    const char *pieces = tablebases->largest > 0 ? fathom_take_fault() : NULL;
    if (!pieces)
        return;
    Problem problem;
    fail(&problem,
         "the tablebase file for %s, or for an ending that it leads to, is damaged or can no "
         "longer be read; such positions are searched instead",
         pieces);
    listener.notify(listener.context, problem.text);
}

static bool probe_outcome(const void *context, const Board *board, int *outcome) {
    const Tablebases *tablebases = context;
    int wdl = WDL_DRAW;
    if (board->castling || !fathom_probe_wdl(board, &wdl))
        return false;
    *outcome = tablebases->fifty_move_rule ? wdl / WDL_WIN : sign_of(wdl);
    return true;
}

TablebaseProbe tablebases_probe(const Tablebases *tablebases) {
    tell_of_fault(tablebases);
    return (TablebaseProbe){probe_outcome, tablebases, max_pieces(tablebases)};
}

// ---- The root

static bool is_checkmate(const Board *board) {
    int king = king_square(board, board->side);
    return count_moves(board) == 0 &&
           attackers_of(board, king, occupied_squares(board)) & side_pieces(board, !board->side);
}

static bool ends_the_count(const Board *after) {
    return after->halfmoves == 0 || is_checkmate(after);
}

// Without distance tables: the least distances that the outcomes allow.
static bool estimate_distances(const Job *job, int *distances) {
    for (int i = 0; i < job->move_count; i++) {
        Board after = board_after(&job->game.board, job->moves[i]);
        int wdl = WDL_DRAW;
        if (!fathom_probe_wdl(&after, &wdl))
            return false;
        int plies = ends_the_count(&after) ? 1 : 2;
        distances[i] = -sign_of(wdl) * (abs_int(wdl) == WDL_WIN ? plies : plies + FIFTY_MOVE_PLIES);
    }
    return true;
}

// Whether any position has come twice since the last capture or pawn move.
static bool has_repeated(const Game *game) {
    for (int later = 1; later < game->known; later++)
        for (int earlier = later + 2; earlier <= game->known; earlier += 2)
            if (game_earlier_key(game, later) == game_earlier_key(game, earlier))
                return true;
    return game_repetitions(game) > 0;
}

static bool is_threefold(const Game *game) {
    return game_repetitions(game) >= 2;
}

static bool allows_threefold(const Game *game) {
    ListedMove replies[MAX_MOVES];
    for (int count = generate_all_moves(&game->board, replies), i = 0; i < count; i++) {
        Game next = *game;
        game_play(&next, (Move)replies[i]);
        if (is_threefold(&next))
            return true;
    }
    return false;
}

// Wins rank higher the nearer they are, and losses the farther. Those that the fifty-move rule
// turns into draws lie between the certain ones and the plain draws: the loser may yet go wrong.
static RankedMove rank_move(const Tablebases *tablebases, const Game *game, Move move,
                            int distance) {
    Game after = *game;
    game_play(&after, move);
    if (distance == 0 || is_threefold(&after) || (distance > 0 && allows_threefold(&after)))
        return (RankedMove){.move = move};
    int plies = abs_int(distance), sign = sign_of(distance);
    int count_at_reset = ends_the_count(&after.board) ? plies : game->board.halfmoves + plies;
    bool certain = count_at_reset <= FIFTY_MOVE_PLIES || !tablebases->fifty_move_rule;
    bool free_choice = game->board.halfmoves + plies <= FREE_CHOICE_PLIES && !has_repeated(game) &&
                       game_repetitions(&after) == 0;
    int rank = TOP_RANK - (free_choice ? 0 : plies) + (certain ? CERTAIN_RANK_BONUS : 0);
    return (RankedMove){.move = move, .outcome = certain ? sign : 0, .rank = sign * rank};
}

static void insert_by_rank(RootRanking *ranking, RankedMove ranked) {
    int place = ranking->count++;
    for (; place > 0 && ranking->moves[place - 1].rank < ranked.rank; place--)
        ranking->moves[place] = ranking->moves[place - 1];
    ranking->moves[place] = ranked;
}

bool tablebases_rank_root(const Tablebases *tablebases, const Job *job, RootRanking *ranking) {
    const Board *board = &job->game.board;
    if (board->castling || piece_count(board) > max_pieces(tablebases))
        return false;
    int distances[MAX_MOVES];
    ranking->by_distance = fathom_probe_distances(board, job->moves, job->move_count, distances);
    bool found = ranking->by_distance || estimate_distances(job, distances);
    tell_of_fault(tablebases);
    ranking->count = 0;
    for (int i = 0; found && i < job->move_count; i++)
        insert_by_rank(ranking, rank_move(tablebases, &job->game, job->moves[i], distances[i]));
    return found;
}
