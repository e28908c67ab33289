// Reading PGN as it is really saved, and writing it again.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/chess/pgn_write.h"
#include "tests/support/check.h"

#define TAG "[Event \"e\"]\n"
#define PROMOTING "[FEN \"4k3/P7/8/8/8/8/8/4K3 w - - 0 1\"]\n"
#define NEXT_GAME "\n\n[Event \"next\"]\n\n1. d4 {fine} *\n"
#define NEXT_REWRITTEN "[Event \"next\"]\n\n1. d4 {fine} *\n\n"

static bool open_text(Source *source, const char *text, size_t length, Problem *problem) {
    int file = memfd_create("text", 0);
    assert_int_equal(pwrite(file, text, length, 0), length);
    return source_adopt(source, file, "text", problem);
}

// The games written again, with notices and problems in their places. The caller frees it.
static char *rewritten(const char *text) {
    char *result = NULL;
    size_t length = 0;
    Source source;
    Problem problem;
    assert_true(open_text(&source, text, strlen(text), &problem));
    FILE *stream = open_memstream(&result, &length);
    PgnReader reader = {&source, stream};
    PgnGame game = {0};
    for (PgnStatus status; (status = pgn_read(&reader, &game, &problem)) != PGN_END;) {
        if (status == PGN_BAD_GAME) {
            fprintf(stream, "%s\n", problem.text);
            continue;
        }
        PgnWriter writer;
        pgn_write_tags(stream, &game);
        pgn_write_start(&writer, stream, &game);
        for (int i = 0; i < game.item_count; i++)
            pgn_write_item(&writer, game.items[i]);
        pgn_write_end(&writer);
    }
    pgn_release(&game);
    fclose(stream);
    assert_true(source_close(&source, &problem));
    return result;
}

static void assert_gives(const char *text, const char *part) {
    char *result = rewritten(text);
    assert_contains(result, part);
    free(result);
}

// The text is `start`, `count` times `middle`, `end` and another game, which must survive.
static void assert_long_gives(const char *start, const char *middle, int count, const char *end,
                              const char *part) {
    char *text = malloc(strlen(start) + count * strlen(middle) + strlen(end) + sizeof NEXT_GAME);
    char *out = stpcpy(text, start);
    for (int i = 0; i < count; i++)
        out = stpcpy(out, middle);
    stpcpy(stpcpy(out, end), NEXT_GAME);
    char *result = rewritten(text);
    assert_that(strstr(result, part), "%.200s does not contain %s", result, part);
    assert_that(strstr(result, NEXT_REWRITTEN), "the next game is lost after %s", start);
    free(result);
    free(text);
}

TEST(annotations_are_kept) {
    const char *const cases[][2] = {
        {TAG "{a}1.e4!?$14{b\r\n c}(1.d4 d5(1...f5;d}\n)2.c4)e5 1-0",
         "{a} 1. e4!? $14 {b\n c} (1. d4 d5 (1... f5 ;d}\n) 2. c4) 1... e5 1-0\n\n"},
        {TAG "1. e4 += e5-+ 2. Nf3 ! N Z0 {c} ?? *", "1. e4 $14 e5 $19 2. Nf3! $146 -- {c} $4 *"},
        {TAG "1 e4 a6 2 e5 d5 3 exd6 e.p. 3. ... cd6 ½–½", "3. exd6 cxd6 1/2-1/2"},
        {TAG "1. ♘f3\xC2\xA0"
             "1…e6 (1... e5 1-0) () 0-1 {time}",
         "e6 (1... e5) () {time} 0-1"},
        {TAG "1. e4 1-0 \n{on time}\n{really}\n\n{stray}", "e4 {on time} {really} 1-0"},
        {TAG "%escaped\n1. e4 {as in\n[Event \"x\"]\n} *", "{as in\n[Event \"x\"]\n} *"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_gives(cases[i][0], cases[i][1]);
}

TEST(results_and_promotions_are_read_as_typed) {
    const char *const cases[][2] = {
        {TAG "1. e4 1 - 0", "1. e4 1-0"},
        {TAG "1. e4 0 – 1 {time}", "1. e4 {time} 0-1"},
        {TAG "1. e4 1/2 - 1/2\n" TAG "*", "1. e4 1/2-1/2\n\n" TAG},
        {TAG "1. e4 ½ -½", "1. e4 1/2-1/2"},
        {TAG "1. e4 0.5 - 0.5", "1. e4 1/2-1/2"},
        {TAG "1. e4 1 : 0", "1. e4 1-0"},
        {TAG "1 -- e5 1-0", "1. -- e5 1-0"},
        {PROMOTING "1. a8(Q)+ Kd7 *", "1. a8=Q+ Kd7 *"},
        {PROMOTING "1. a7-a8(n)!(1. a8(R)+-) *", "1. a8=N! (1. a8=R+ $18) *"},
        {PROMOTING "1. Kd1(N) *", "1. Kd1 ($146) *"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_gives(cases[i][0], cases[i][1]);
}

TEST(games_are_told_apart) {
    const char *const cases[][2] = {
        {"[White \"a\"]\n\n" TAG "[White \"b\"]\n1. e4 *", "[White \"a\"]\n\n*\n\n" TAG},
        {"[A \"1\"]\n[B \"1\"]\n\n[B \"2\"]\n1. e4 *", "*\n\n[B \"2\"]\n\n1. e4 *"},
        {"[A \"1\"]\n[B \"1\"]\n[B \"2\"]\n1. e4 *", "[B \"1\"]\n[B \"2\"]\n\n1. e4 *"},
        {BYTE_ORDER_MARK TAG "1. e4 *" BYTE_ORDER_MARK TAG "1. d4", "e4 *\n\n" TAG "\n1. d4 *"},
        {"[A \"1\"] [Result \"0-1\"] 1. e4 [A \"2\"] 1. d4", "e4 0-1\n\n[A \"2\"]\n\n1. d4 *"},
        {TAG "\r[Site \"s\"]\r\r1. e4 *", TAG "[Site \"s\"]\n\n1. e4 *"},
        {TAG "\n" TAG "1. e4", TAG "\n*\n\n" TAG},
        {"e4 e5\n1. d4 d5 1-0", "[Result \"*\"]\n\n1. e4 e5 *\n\n[Event \"?\"]"},
        {TAG "1. e4 e5\n\n1. d4 d5 *", "1. e4 e5 *\n\n[Event \"?\"]"},
        {"1. e4 (1. d4 d5)\n1. ... e5 *", "1. e4 (1. d4 d5) 1... e5 *"},
        {"[Bob's games]\n" TAG "*", "line 1: skipped text that is no part of a game\n" TAG},
        {"[Event \"cut\nshort\"]\n[Site \"s\"]\n1. e4 *\n" TAG "*", "end in \"]\n" TAG},
        {"\n1. My best games (2020)\n-----\n" TAG "*",
         "text, line 2: skipped text that is no part of a game\n" TAG},
        {TAG "1. e4 *\n\nThe end", "text, line 4: skipped text"},
        {"[White \"a \"b\" \\\"c\\\"\"]\n[Site \"C:\\\"]\n*",
         "[White \"a \"b\" \\\"c\\\"\"]\n[Site \"C:\\\"]\n"},
        {"[fen \"rk2r3/8/8/8/8/8/8/RK2R3 b KQkq - 0 9\"][VARIANT \"Chess960\"] 0-0-0",
         "9... O-O-O *"},
        {"[FEN \"4k3/8/8/8/8/8/8/RK6 w Q\"][Variant \"Fischer-Random Chess \"] 0-0-0",
         "1. O-O-O *"},
        {"[FEN \"4k3/8/8/8/8/8/8/RK6 w Q\"] *", "in place; Chess960 needs [Variant"},
        {"[FEN \"4k3/8/8/8/8/8/8/1K6 w Q\"] *", "in place\n"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_gives(cases[i][0], cases[i][1]);
}

TEST(a_bad_game_names_its_cause_and_spares_the_next) {
    const char *const cases[][2] = {
        {TAG "\n1. e4 e5\n2. Ke3 {a} Nf6 1-0", "text, game 1, line 4: at move 2, 'Ke3' is not a"},
        {TAG "1. e4 {open e5 1-0", "line 2: a comment has no closing brace"},
        {TAG "{open", "line 2: a comment has no closing brace"},
        {TAG "1. e4 (1. d4 1-0", "a variation has no closing parenthesis"},
        {TAG "1. e4 ) *", "closes no variation"},
        {TAG "(1. e4) *", "before any move"},
        {TAG "1. e4 $256 *", "from 0 to 255"},
        {"[Event \"cut\n[Site \"s\"]\n1. e4 *", "game 1, line 1: a tag does not end"},
        {TAG "[Site s]\n1. e4 *", "line 2: a tag must look like"},
        {"[Event “e”]\n[White “w”]\n1. e4 *", "game 1, line 1: a tag must look like"},
        {TAG "1. e4\n[My event \"e\"]\n1. e4 *", "game 2, line 3: a tag must look like"},
        {TAG "[Variant \"Atomic\"]\n1. e4 *", "line 2: the variant 'Atomic'"},
        {TAG "[FEN \"8/8 w\"]\n\n*", "line 2: in the FEN tag, the board has 2 ranks"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_long_gives(cases[i][0], "", 0, "", cases[i][1]);
}

TEST(limits_are_exact) {
    assert_long_gives(TAG "1. e4 {", "x", MAX_COMMENT_BYTES, "} *", "xx}\n*");
    assert_long_gives(TAG "1. e4 {", "x", MAX_COMMENT_BYTES + 1, "} *", "longer than 1 MB");
    assert_long_gives(TAG "1. e4 ;", "x", MAX_COMMENT_BYTES + 1, "\n*", "longer than 1 MB");
    assert_long_gives("[A \"", "x", MAX_TAG_BYTES, "\"] *", "xx\"]\n");
    assert_long_gives("[A \"", "x", MAX_TAG_BYTES + 1, "\"] *", "longer than 64 KB");
    assert_long_gives(TAG, "[A \"a\"]", MAX_GAME_TAGS - 1, "e4 *", "\n1. e4 *");
    assert_long_gives(TAG, "[A \"a\"]", MAX_GAME_TAGS, "e4 *", "more than 1,000 tags");
    assert_long_gives(TAG "e4", "(d4", MAX_VARIATION_DEPTH, "", "no closing parenthesis");
    assert_long_gives(TAG "e4", "(d4", MAX_VARIATION_DEPTH + 1, "", "more than 256 deep");
    assert_long_gives(TAG, "-- ", MAX_GAME_PLIES, "*", "10000. -- --");
    assert_long_gives(TAG, "-- ", MAX_GAME_PLIES + 1, "*", "longer than 20,000 plies");
    assert_long_gives(TAG "e4", "                ", MAX_GAME_BYTES / 16, "e5", "larger than 16 MB");
}

TEST(tags_are_unescaped_and_the_main_line_is_listed) {
    const char text[] = "[white \"a\\\\b \\\"c\\\"\"] 1. Nf3 (1. e4 e5) Nf6 2. Ng1 Ng8 3. -- *";
    Source source;
    Problem problem;
    PgnGame game = {0};
    assert_true(open_text(&source, text, strlen(text), &problem));
    assert_int_equal(pgn_read(&(PgnReader){&source}, &game, &problem), PGN_GAME);
    assert_string_equal(pgn_tag(&game, "White"), "a\\b \"c\"");
    assert_string_equal(pgn_tag(&game, "Black"), "");
    assert_int_equal(game.plies, 5);
    Game position = pgn_start(&game);
    for (int ply = 0; ply < game.plies; ply++) {
        pgn_play(&position, game.moves[ply]);
        assert_int_equal(game_repetitions(&position), ply == 3);
    }
    assert_int_equal(position.board.side, BLACK);
    pgn_release(&game);
    assert_true(source_close(&source, &problem));
}

TEST(utf16_is_refused_by_name) {
    const char *const starts[] = {"\xFF\xFE[\0", "\xFE\xFF\0[", "[\0E\0", "\0[\0E"};
    for (int i = 0; i < COUNT_OF(starts); i++) {
        Source source;
        Problem problem;
        assert_false(open_text(&source, starts[i], 4, &problem));
        assert_contains(problem.text, "UTF-16");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(annotations_are_kept),
        cmocka_unit_test(results_and_promotions_are_read_as_typed),
        cmocka_unit_test(games_are_told_apart),
        cmocka_unit_test(a_bad_game_names_its_cause_and_spares_the_next),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(tags_are_unescaped_and_the_main_line_is_listed),
        cmocka_unit_test(utf16_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
