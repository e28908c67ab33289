#include "uci/commands/match_text.h"

#include <ctype.h>
#include <inttypes.h>

#include "engine/cache/mirror.h"
#include "engine/chess/fen.h"
#include "engine/chess/notation.h"
#include "engine/chess/san.h"

// What a game's position and an analysed one have in common.
typedef struct {
    const Board *board;
    int ply;
    Move move;       // played there, or found best; NO_MOVE at the end of a game
    Move query_move; // the same in the query's colours, or NO_MOVE if it is not legal there
    bool reversed;
} MatchedPosition;

static MatchedPosition matched_position(const Match *match, const Board *query) {
    MatchedPosition matched =
        match->game ? (MatchedPosition){&match->game->board, match->game->ply, match->game->played}
                    : (MatchedPosition){&match->analysis->board, match->analysis->ply,
                                        match->analysis->lines->moves[0]};
    matched.reversed = matched.board->side != query->side;
    Move move = move_mirrored_if(matched.reversed, matched.move);
    matched.query_move =
        is_legal(query, find_checks(query), find_threats(query), move) ? move : NO_MOVE;
    return matched;
}

// ---- JSON

static void print_json_move(const MatchPrinter *printer, const char *name, Move move) {
    if (move == NO_MOVE)
        printf(",\"%s\":null", name);
    else
        printf(",\"%s\":\"%s\"", name, move_to_text(move, printer->chess960).text);
}

static void print_json_game(const MatchPrinter *printer, const GameMoment *game) {
    printf(",\"game\":{\"result\":\"%s\"", outcome_text(game->outcome));
    for (int tag = 0; tag < INDEXED_TAGS; tag++) {
        printf(",\"%c%s\":", tolower(*tag_name(tag)), tag_name(tag) + 1);
        json_game_tag(stdout, printer->decoder, game, tag);
    }
    print_json_move(printer, "move", game->played);
    if (game->played == NO_MOVE)
        printf(",\"san\":null}");
    else
        printf(",\"san\":\"%s\"}", san_of(&game->board, game->played).text);
}

static void print_json_analysis(const MatchPrinter *printer, const StoredAnalysis *analysis) {
    LineReport report = report_of(analysis, printer->model);
    printf(",\"analysis\":{\"depth\":%d,\"nodes\":%" PRIu64 ",\"network\":\"%08" PRIx32 "\"",
           analysis->depth, analysis->nodes, analysis->network);
    print_stored_score_json(&report);
    print_json_move(printer, "bestmove", report.moves[0]);
    for (int i = 0; i < report.length; i++)
        printf("%s\"%s\"", i == 0 ? ",\"pv\":[" : ",",
               move_to_text(report.moves[i], printer->chess960).text);
    printf("]}");
}

static void print_json(const MatchPrinter *printer, const Match *match,
                       const MatchedPosition *matched) {
    printf("{\"query\":\"%s\",\"fen\":\"%s\",\"distance\":%d,\"reversed\":%s",
           fen_at_ply(&printer->query->board, printer->query->ply).text,
           fen_at_ply(matched->board, matched->ply).text, match->distance,
           matched->reversed ? "true" : "false");
    print_json_move(printer, "move", matched->query_move);
    if (match->game)
        print_json_game(printer, match->game);
    else
        print_json_analysis(printer, match->analysis);
    printf("}\n");
}

// ---- Text

// A name must not be able to steer the terminal.
static void print_tag(const char *lead, const char *text) {
    fputs(lead, stdout);
    for (text = *text ? text : "?"; *text; text++)
        putchar(iscntrl((unsigned char)*text) ? ' ' : *text);
}

static void print_game(const GameMoment *game) {
    print_tag("   ", game->tags[TAG_WHITE]);
    print_tag(" - ", game->tags[TAG_BLACK]);
    print_tag(", ", game->tags[TAG_EVENT]);
    print_tag(", ", game->tags[TAG_DATE]);
    printf(", %s: ", outcome_text(game->outcome));
    if (game->played == NO_MOVE)
        printf("the game ended here");
    else
        printf("played %d.%s%s", game->ply / 2 + 1, game->board.side == BLACK ? ".." : "",
               san_of(&game->board, game->played).text);
}

static void print_analysis(const MatchPrinter *printer, const StoredAnalysis *analysis) {
    LineReport report = report_of(analysis, printer->model);
    printf("   analysis of depth %d, ", analysis->depth);
    print_stored_score(&report);
    fputs(report.is_mate ? ":" : " for the side to move:", stdout);
    write_san_line(stdout, analysis->board, analysis->lines->moves, analysis->lines->length);
}

static void print_board(const MatchedPosition *matched) {
    for (int rank = 7; rank >= 0; rank--) {
        printf("  ");
        for (int square = 8 * rank; square < 8 * rank + 8; square++)
            printf(" %c",
                   type_at(matched->board, square) ? piece_letter(matched->board, square) : '.');
        printf("\n");
    }
}

static void print_text(MatchPrinter *printer, const Match *match, const MatchedPosition *matched) {
    printf("\n%d. distance %d%s: %s\n", printer->shown + 1, match->distance,
           matched->reversed ? ", colours reversed" : "",
           fen_at_ply(matched->board, matched->ply).text);
    if (memcmp(printer->last_drawn.planes, matched->board->planes, sizeof matched->board->planes) !=
        0)
        print_board(matched);
    printer->last_drawn = *matched->board;
    if (match->game)
        print_game(match->game);
    else
        print_analysis(printer, match->analysis);
    if (matched->reversed && matched->query_move != NO_MOVE)
        printf(" (%s in your position)", san_of(&printer->query->board, matched->query_move).text);
    printf("\n");
}

void print_query(const MatchPrinter *printer) {
    if (!printer->decoder)
        printf("Nearest to %s\n", fen_at_ply(&printer->query->board, printer->query->ply).text);
}

static void count_ending(MatchPrinter *printer, const Match *match, bool reversed) {
    static const int REVERSED[OUTCOMES] = {OUTCOME_UNKNOWN, OUTCOME_BLACK_WON, OUTCOME_DRAWN,
                                           OUTCOME_WHITE_WON};
    printer->game_count++;
    printer->endings[reversed ? REVERSED[match->game->outcome] : match->game->outcome]++;
}

void print_match(void *context, const Match *match) {
    MatchPrinter *printer = context;
    MatchedPosition matched = matched_position(match, &printer->query->board);
    if (printer->decoder)
        print_json(printer, match, &matched);
    else
        print_text(printer, match, &matched);
    if (match->game)
        count_ending(printer, match, matched.reversed);
    printer->shown++;
}

void print_endings(const MatchPrinter *printer) {
    const int *endings = printer->endings;
    if (printer->decoder)
        return;
    if (printer->game_count > 0)
        printf("\nOf these games, in your colours: White won %d, %d drawn, Black won %d, %d "
               "unfinished\n",
               endings[OUTCOME_WHITE_WON], endings[OUTCOME_DRAWN], endings[OUTCOME_BLACK_WON],
               endings[OUTCOME_UNKNOWN]);
    printf("\n");
}
