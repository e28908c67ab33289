"""What `glissade analyse` reads and writes, checked with python-chess."""

import itertools
import math
import re

import chess
import chess.pgn
import pytest

from analysis_samples import CLASSICS, SCHOLAR, SUITE, analyse, games_in, json_lines, random_games
from uci_client import MATE_IN_ONE, SHARED, STALEMATE

OUTSIDE_FILES = [path for path in SHARED.glob("data/pgn/*.pgn") if path.stat().st_size < 100_000]
JUDGEMENTS = {chess.pgn.NAG_MISTAKE, chess.pgn.NAG_BLUNDER, chess.pgn.NAG_DUBIOUS_MOVE}
USERS_JUDGEMENTS = set(range(1, 7))


def assert_same_tree(given, written, on_main_line=True):
    assert written.move == given.move
    assert not given.parent or written.starting_comments == given.starting_comments
    comments = list(written.comments)
    if on_main_line and given.parent and given.eval() is None and not given.san().endswith("#"):
        assert re.fullmatch(r"\[%eval #?-?[\d.]+\]", comments.pop(0))
    assert [text for text in comments if not text.startswith("[%glissade mark")] == given.comments
    may_judge = on_main_line and not given.nags & USERS_JUDGEMENTS
    assert given.nags <= written.nags <= given.nags | (JUDGEMENTS if may_judge else set())
    assert 0 <= len(written.variations) - len(given.variations) <= on_main_line
    for place, child in enumerate(given.variations):
        assert_same_tree(child, written.variations[place], on_main_line and place == 0)


def assert_games_survive(data):
    given = games_in(re.sub(rb"\]\n\n\[(?!Event)", b"]\n[", data))
    written = games_in(analyse("-", stdin=data, limit=("--nodes", 1)).stdout)
    assert len(written) == len(given) > 0
    for before, after in zip(given, written, strict=True):
        after.headers.pop("GlissadeEvals", None)
        assert after.headers == before.headers
        assert_same_tree(before, after)


def test_random_annotated_games_survive():
    assert_games_survive(CLASSICS.read_bytes() + b"\n" + random_games(12, seed=1))


@pytest.mark.parametrize("path", sorted(OUTSIDE_FILES), ids=lambda path: path.name)
def test_games_from_other_programs_survive(path):
    assert_games_survive(path.read_bytes())


def test_json_lines_follow_the_games():
    data = random_games(4, seed=2)
    lines = iter(json_lines(data))
    for number, game in enumerate(games_in(data), 1):
        board = game.board()
        for ply, move in enumerate([*game.mainline_moves(), None]):
            line = next(lines)
            assert (line["game"], line["ply"], "tags" in line) == (number, ply, ply == 0)
            assert chess.Board(line["fen"], chess960=board.chess960).fen() == board.fen()
            assert line.get("played") == (None if move is None else board.uci(move))
            assert line["pv"][0] == line["bestmove"] and ("cp" in line) != ("mate" in line)
            future = board.copy(stack=False)
            for step in line["pv"]:
                future.push_uci(step)
            if move is not None:
                board.push(move)
    assert next(lines, None) is None


def test_a_blunder_gets_its_mark_and_a_better_line():
    text = SCHOLAR.replace("Nf6", "Nf6 $18 { caf\xe9\t} (3... a6)").encode("latin-1")
    output = b" ".join(analyse("-", stdin=text, limit=("--depth", 3)).stdout.split(b"\n"))
    assert (
        b"Nf6 $4 $18 { [%eval #1] } { [%glissade mark 4] } { caf\xe9\t} (3... a6) (3... " in output
    )
    assert output.endswith(b" 4. Qxf7# 1-0  ")
    judged = analyse("-", stdin=SCHOLAR.replace("Nf6", "Nf6!?"), limit=("--depth", 3)).stdout
    assert games_in(judged)[0].end().parent.nags == {5} and b"!?" not in judged


@pytest.mark.parametrize("flags", [[], ["--replace-evals"]])
def test_analysing_the_output_again_adds_nothing(flags):
    once = analyse("-", "--multipv", 2, stdin=CLASSICS.read_bytes() + b'\n[Event "empty"] *').stdout
    assert b"$4" in once and b"(" in once
    assert analyse("-", "--multipv", 2, *flags, stdin=once).stdout == once


def test_an_evaluation_is_kept_unless_it_is_to_be_replaced():
    text = SCHOLAR.replace("1. e4", "{[%eval 7]} 1. e4 {[%evals] [%eval} (1. d4 {[%eval 8]})")
    text = text.replace("Nf6", "Nf6 {Oh} { [%eval 9.0,20] [%clk 0:01:00] } {[%eval\n9]}")

    def run(*flags):
        result = analyse("-", *flags, stdin=text, limit=("--depth", 6))
        game = games_in(result.stdout)[0]
        assert (game.comments, game[1].comments) == (["[%eval 7]"], ["[%eval 8]"])
        assert game[0].comments[1:] == ["[%evals] [%eval"]
        return game.end().parent.comments, result.stderr

    comments, said = run()
    assert comments == ["[%glissade mark 4]", "Oh", "[%eval 9.0,20] [%clk 0:01:00]", "[%eval\n9]"]
    assert "[%eval] in 1 of the positions; --replace-evals" in said
    comments, said = run("--replace-evals")
    assert (
        comments == ["[%eval #1]", "[%glissade mark 4]", "Oh", "[%clk 0:01:00]"]
        and "--replace-evals" not in said
    )


def test_judgements_follow_the_lost_chances():
    def chances(line):
        if "mate" in line:
            return 100 * (line["mate"] > 0)
        return 100 / (1 + math.exp(-0.00368208 * line["cp"]))

    lines = json_lines(CLASSICS.read_bytes())
    for line, after in itertools.pairwise(lines):
        loss = chances(line) + chances(after) - 100
        both = (chances(line), 100 - chances(after))
        stays_won = min(both) >= chances({"cp": 200}) or max(both) <= chances({"cp": -200})
        limits = [("blunder", 16), ("mistake", 10)] + [("inaccuracy", 6)] * (not stays_won)
        names = [name for name, least in limits if loss >= least]
        judged = names and line.get("played", line["bestmove"]) != line["bestmove"]
        if "mate" not in line.get("reason", ""):
            assert line.get("judgement") == (names[0] if judged else None)
    assert len({line.get("judgement") for line in lines}) == 4


def test_the_search_knows_the_repetitions_of_the_game():
    game = '[FEN "7k/8/8/8/8/8/8/QK6 b - - 0 1"]' + " Kg8 Qa2+ Kh8 Qa1+" * 2
    line = json_lines(game, limit=("--depth", 4))[-1]
    fresh = json_lines(line["fen"], limit=("--depth", 4))[0]
    assert (line["bestmove"], line["cp"]) == ("h8g8", 0) and fresh["cp"] < -200


def test_finished_games_have_no_best_move():
    mated, stalemate = json_lines(SUITE.splitlines()[-1] + "\n" + STALEMATE)
    assert (mated["bestmove"], mated["mate"], mated["pv"]) == (None, 0, [])
    assert (stalemate["bestmove"], stalemate["cp"]) == (None, 0)


def test_epd_keeps_the_operations_and_counts_the_solved():
    result = analyse("-", stdin="\ufeffMy suite\r\n\r\n# note\r\n" + SUITE, limit=("--depth", 2))
    assert "solved 2 of 3" in result.stderr and "up to line 1 is taken for a title" in result.stderr
    parsed = [chess.Board.from_epd(line) for line in result.stdout.decode().splitlines()]
    mate, wrong, avoided, over = (operations for _, operations in parsed)
    rook_mates = [chess.Move.from_uci("g1g8")]
    assert (mate["bm"], mate["pv"], mate["ce"], mate["id"]) == (
        rook_mates,
        rook_mates,
        32766,
        "mate",
    )
    assert (wrong["bm"], wrong["Given_bm"], wrong["c0"]) == (rook_mates, "Rg7 Rg6", "a; b")
    assert (avoided["dm"], parsed[2][0].fen().split()[4:]) == (1, ["7", "30"])
    assert (over["ce"], "bm" in over) == (-32767, False)
    assert analyse("-", stdin=result.stdout, limit=("--depth", 2)).stdout == result.stdout


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ("{},+0.3", "+0.3"),
        ('"{}","a b",2', "a b,2"),
        ("{} | 12 | 1.0", "12 | 1.0"),
        ("{}\t-5.5x", "-5.5x"),
    ],
)
def test_a_position_may_be_the_first_column_of_a_table(row, text):
    fen = "k7/8/1K6/8/8/8/8/6R1 w - - 7 30"
    output = analyse("-", stdin="fen,score\n" + row.format(fen)).stdout
    board, operations = chess.Board.from_epd(output.decode())
    assert (board.fen(), operations["Given_text"]) == (fen, text)


def test_a_mate_may_be_asked_for_in_bm():
    suite = f"{MATE_IN_ONE} bm #1;\n{MATE_IN_ONE} bm #-1;\n"
    for _ in range(2):
        result = analyse("-", stdin=suite)
        assert re.findall(rb'Solved "(\w+)"', result.stdout) == [b"yes", b"no"]
        suite = result.stdout


def test_slashes_in_a_title_do_not_make_it_a_board():
    titled = "////////\n/home/me/chess/club/games.pgn\n" + SCHOLAR
    assert analyse("-", stdin=titled).stdout == analyse("-", stdin=SCHOLAR).stdout


def test_formats_cross():
    lines = analyse("-", "--format", "epd", stdin=SCHOLAR).stdout.decode().splitlines()
    board, operations = chess.Board.from_epd(lines[6])
    assert (len(lines), board.fullmove_number, board.san(operations["sm"])) == (8, 4, "Qxf7#")
    games = games_in(analyse("-", "--format", "pgn", "--multipv", 3, stdin=SUITE).stdout)
    assert [len(game.variations) for game in games] == [3, 3, 3, 0]
    assert games[0].headers["Event"] == "mate" and games[0].end().board().is_checkmate()


def test_multipv_lists_different_moves():
    line = json_lines(MATE_IN_ONE, "--multipv", 4, limit=("--depth", 2))[0]
    assert len({other["pv"][0] for other in line["lines"]}) == 4
    assert line["lines"][0] == {"mate": 1, "pv": ["g1g8"]}


def test_chess960_castling():
    fen = "4k3/8/8/8/8/8/8/RK6 w Q - 0 1"
    assert " w A - " in json_lines(fen, "--chess960")[0]["fen"]
    assert "dropped a castling right" in analyse("-", stdin=fen).stderr
    assert json_lines(f'[FEN "{fen.replace("Q", "A")}"]\n1. O-O-O *')[0]["played"] == "b1a1"


def test_text_is_decoded_as_the_flag_says():
    game = b'[White "R\xe9ti \\"R\\" \xf4\x90\x80\x80\xed\xa0\x80"]\n{<\x01>} 1. e4 {a} {b\nc} *'
    start, _ = json_lines(game, "--encoding", "ISO-8859-1")
    assert start["white"].startswith('Réti "R"')
    assert (start["preface"], start["comment"]) == ("<\x01>", "a b\nc")
    result = analyse("-", "--format", "jsonl", stdin=game)
    assert '"R\ufffdti' in result.stdout.decode() and result.stderr.count("--encoding") == 1
    assert json_lines('[White "é♞𝄞"] *')[0]["white"] == "é♞𝄞"
    for encoding in ("UTF-16", "windows-1252"):
        [start] = json_lines('[White "é♞"] *'.encode("utf-16"), "--encoding", encoding)
        assert start["white"] == "é♞"


UNREADABLE = [
    SCHOLAR.replace("Nc6", "Nc5  {kept  as\nit is}"),
    '[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]\n\n{ A chapter of text. } *\n\n',
    '[Variant "Atomic"]\n\n1.Nf3 f6?! 0-1\n\n',
]


@pytest.mark.parametrize("bad", UNREADABLE)
def test_a_game_that_cannot_be_analysed_passes_through_pgn(bad):
    settings, good = analyse("-", stdin=SCHOLAR).stdout.decode().split("\n", 1)
    result = analyse("-", stdin=bad + SCHOLAR + bad + bad + SCHOLAR + bad, status=1)
    assert result.stdout.decode() == f"{settings}\n{bad}{good}{bad}{bad}{good}{bad}"
    assert "4 of 6 games could not be read, and are passed through" in result.stderr
    assert analyse("-", stdin=bad, status=1).stdout.decode() == f"{settings}\n{bad}"


def test_several_files_are_analysed_in_order(tmp_path):
    (tmp_path / "first.pgn").write_text(SCHOLAR)
    joined = analyse("-", stdin=SCHOLAR + CLASSICS.read_text()).stdout
    assert analyse(tmp_path / "first.pgn", CLASSICS).stdout == joined


def test_epd_keeps_no_result_of_an_older_search():
    old = 'acs 90; PM Rg7; acd 30; ce 5; pv Rg7; acn 9; Analysed_with "depth 30"; id "x"; c0 "pm";'
    _, operations = chess.Board.from_epd(analyse("-", stdin=f"{MATE_IN_ONE} {old}").stdout.decode())
    assert operations.pop("Analysed_with").startswith("nodes 20, multipv 1, network ")
    assert set(operations) == {"id", "c0", "ce", "acd", "acn", "bm", "pv"}
    assert operations["ce"] == 32766


@pytest.mark.parametrize("pieces", ["K7", "KN6", "KB6", "KB1B1b2"])
def test_a_dead_draw_is_level(pieces):
    for side in "wb":
        line = json_lines(f"8/8/7k/8/8/8/8/{pieces} {side}", "--multipv", 3)[0]
        assert [other["cp"] for other in line["lines"]] == [0, 0, 0]


def test_bad_games_and_lines_are_left_out_of_other_formats():
    text = SCHOLAR + SCHOLAR.replace("Nc6", "Nc5") + SCHOLAR
    result = analyse("-", "--format", "epd", stdin=text, status=1)
    assert "game 2, line 9: at move 2, 'Nc5' is not a legal move" in result.stderr
    assert "1 of 3 games could not be read, and is left out" in result.stderr
    assert len(result.stdout.splitlines()) == 16
    bad = ["8/8/8/8/8/8/8/8 w", "bm Ka1;", "dm soon;", "moves g1g8"]
    lines = [bad[0], *(f"{MATE_IN_ONE} {operation}" for operation in bad[1:]), MATE_IN_ONE]
    result = analyse("-", stdin="\n".join(lines), status=1)
    for cause in ["1: White has 0 kings", "2: in bm or am, 'Ka1'", "3: dm needs", "4: moves after"]:
        assert f"line {cause}" in result.stderr
    assert len(result.stdout.splitlines()) == 1


@pytest.mark.parametrize(
    ("arguments", "data", "cause"),
    [
        ([], b"", "name a file"),
        (["absent.pgn"], b"", "cannot read absent.pgn"),
        (["."], b"", "Is a directory"),
        (["-"], b"Dear diary\n", "holds no game or position"),
        (["-"], b"x/8/8/8/8/8/8/8 w\n", "line 1: 'x/8/8/8/8/8/8/8' is not a board"),
        (["-", "--format", "xml"], b"", "--format is pgn"),
        (["-", "-o", "table.csv"], b"", "'.csv' is not an output format; end -o in pgn, epd, "),
        (["-", "-o", "a.\x1b[2J"], b"", "'.\\x1B[2J' is not"),
        (["-", "--letters", "runes"], b"", "'runes'"),
        (["-", "--encoding", "runes"], b"", "--encoding 'runes'"),
        (["-", "--resume"], b"", "--resume needs -o"),
    ],
)
def test_refusals_name_their_cause(arguments, data, cause):
    assert cause in analyse(*arguments, stdin=data, status=1).stderr
