"""How `glissade analyse` judges: the second pass, mates, openings, tablebases and its own notes."""

import json
import re
import signal
import time

import chess
import chess.syzygy
import pytest

from analysis_samples import SCHOLAR, analyse, games_in, has_cache, json_lines, running
from uci_client import TIMEOUT_SECONDS, needs_plain_build, output_of

BACK_RANK = '[FEN "6k1/5ppp/8/8/8/8/2Q2PPP/6K1 w - - 0 30"]\n\n'
# Legal's mate. Black is nearly level after 5... Nxe5, and the queen is poisoned.
LEGAL = "1. e4 e5 2. Nf3 Nc6 3. Bc4 d6 4. Nc3 Bg4 5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0\n\n"
BOOK = (
    '{ A title. }\n\n[ECO "C20"]\n[Opening "King\'s pawn"]\n\n1. e4 e5 *\n\n'
    '[ECO "C20"]\n[Opening "The \\"early\\" queen"]\n[Variation "<b>"]\n\n'
    "1. e4 e5 2. Qh5 Nc6 3. Bc4 *\n\n"
    '[Event "Too bold"]\n\n1. g4 *\n'
)
NO_LIMIT = {"limit": ()}


def marks_in(lines):
    return {line["ply"]: line["judgement"] for line in lines if "judgement" in line}


def accuracies(text):
    page = analyse("-", "--format", "html", stdin=text, limit=("--nodes", 3000)).stdout.decode()
    return json.loads(re.search(r'"accuracy":(\[.*?\])', page)[1])


@needs_plain_build
def test_the_second_pass_goes_to_the_moves_in_doubt():
    lines = json_lines(LEGAL, **NO_LIMIT)
    assert marks_in(lines)[8] == marks_in(lines)[9] == "blunder"
    assert (lines[9]["bestmove"], lines[9]["reason"]) == ("c6e5", "allowed mate")
    assert all(line["nodes"] > 500_000 for line in lines if "judgement" in line)
    assert min(line["nodes"] for line in lines[:4]) == 100_000
    for line in lines:
        board = chess.Board(line["fen"])
        for move in line["pv"]:
            board.push_uci(move)
        assert board.is_checkmate() == ("mate" in line)
        assert "judgement" not in line or len(line["pv"]) >= 6


@needs_plain_build
def test_a_cache_spares_both_passes(tmp_path):
    if not has_cache():
        pytest.skip("this build has no SQLite")
    arguments = ("-", "--cache", tmp_path / "cache", "--multipv", 2)
    first, again = (analyse(*arguments, stdin="1. f3 e5 2. g4 *", **NO_LIMIT) for _ in range(2))
    assert b"g4 $4" in b" ".join(first.stdout.split()) and again.stdout == first.stdout
    assert ", 0 nodes" in again.stderr


@needs_plain_build
def test_the_cache_shows_no_comparison_as_analysis(tmp_path):
    if not has_cache():
        pytest.skip("this build has no SQLite")
    cache, merged = tmp_path / "cache", tmp_path / "merged"
    analyse("-", "--cache", cache, stdin=LEGAL, **NO_LIMIT)
    output_of("cache", "merge", cache, "--cache", merged)
    assert ", 0 nodes" in analyse("-", "--cache", merged, stdin=LEGAL, **NO_LIMIT).stderr
    exported = [
        chess.Board.from_epd(line) for line in output_of("cache", "export", "--cache", merged)
    ]
    assert len({board.epd() for board, _ in exported}) == len(exported)
    assert len({operations["c0"] for _, operations in exported}) == 1
    counts = re.search(r"(\d+) entries, (\d+) of", "".join(output_of("cache", "--cache", merged)))
    assert int(counts[1]) == int(counts[2]) > len(exported)
    near = output_of("similar", "--cache", merged, "--fen", "startpos", "-k", 99, "--json")
    assert sorted(json.loads(line)["fen"] for line in near) == sorted(
        board.fen() for board, _ in exported
    )


def test_a_time_limit_is_shared_with_a_second_pass():
    lines = json_lines(LEGAL * 3, "--multipv", 2, limit=("--time", 0.5))
    assert [line["game"] for line in lines if line.get("reason") == "allowed mate"] == [1, 2, 3]
    assert all(
        len(line["lines"]) == min(2, chess.Board(line["fen"]).legal_moves.count()) for line in lines
    )


@needs_plain_build
@pytest.mark.parametrize("kind", ["pgn", "html"])
def test_a_review_that_is_stopped_is_resumed(tmp_path, kind):
    source, output = tmp_path / "in.pgn", tmp_path / f"out.{kind}"
    source.write_text("1. e4 e5 2. Nf3 Nc6 3. Bc4 Qh4 *\n")
    with running(source, "-o", output) as process:
        while not output.exists():
            time.sleep(0.01)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=TIMEOUT_SECONDS)
    analyse(source, "-o", output, "--resume", **NO_LIMIT)
    text = output.read_text()
    if kind == "pgn":
        assert text.count("[%eval") == 7 and "Qh4 $4" in text and '[GlissadeEvals "1-6"]' in text
    else:
        assert '"5":"blunder"' in text and '"unfinished":true' not in text


def test_short_mates_are_shown_though_the_game_is_decided():
    missed = json_lines(BACK_RANK + "30. Qc3 h6 *", limit=("--depth", 4))[0]
    assert (missed["judgement"], missed["reason"], missed["pv"]) == (
        "mistake",
        "missed mate",
        ["c2c8"],
    )
    allowed = json_lines('[FEN "2r3k1/5ppp/8/8/8/8/Q4PPP/3RR1K1 b"] Rc3 *', limit=("--depth", 4))[0]
    assert (allowed["judgement"], allowed["reason"]) == ("inaccuracy", "allowed mate")
    longer = json_lines('[FEN "k7/8/1K6/8/8/8/8/6R1 w"] Rc1 Kb8 *', limit=("--depth", 8))
    assert longer[1]["mate"] == -2 and marks_in(longer) == {}


def test_moves_in_a_decided_game_do_not_lift_accuracy():
    lost = "1. e4 e5 2. Nf3 Qg5 3. Nxg5 "
    long, short = (
        accuracies(lost + "h6 4. Nf3 Nc6 5. Nc3 Nf6 6. d4 d6 7. Be3 Be7 *"),
        accuracies(lost + "*"),
    )
    assert long[1] == short[1] < 60


@pytest.mark.parametrize("turn", ["w", "b"])
def test_a_game_that_stays_won_has_no_dubious_marks(turn):
    a_knight_up = chess.Board(f"r2qkb1r/pp2pppp/2n5/3p4/3P4/2N2N2/PP2PPPP/R2QKB1R {turn} - - 0 9")
    games = "".join(
        f'[FEN "{a_knight_up.fen()}"]\n\n{a_knight_up.san(move)} *\n\n'
        for move in a_knight_up.legal_moves
    )
    lines = json_lines(games, limit=("--nodes", 2000))
    still_won = [
        before
        for before, after in zip(lines[::2], lines[1::2], strict=True)
        if (after["cp"] if turn == "b" else -after["cp"]) >= 200
    ]
    assert any(6 <= line["loss"] < 10 for line in still_won)
    assert all(("judgement" in line) == (line["loss"] >= 10) for line in still_won)


def test_known_lines_get_their_names_and_no_dubious_marks(tmp_path):
    book = tmp_path / "book.pgn"
    book.write_text(BOOK)
    flags = ("--openings", book, "--nodes", 3000)
    transposed = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 *"
    tags = games_in(analyse("-", *flags, stdin=transposed).stdout)[0].headers
    assert (tags["ECO"], tags["Variation"]) == ("C20", "<b>")
    assert json_lines(transposed, *flags)[0]["opening"] == 'The "early" queen'
    assert (
        games_in(analyse("-", *flags, stdin='[ECO "Z99"]' + transposed).stdout)[0].headers["ECO"]
        == "Z99"
    )
    assert json_lines("1. g4 *", *flags)[0]["opening"] == "Too bold"


def test_only_a_known_move_is_spared_a_dubious_mark(tmp_path):
    board = chess.Board()
    games = "".join(f"1. {board.san(move)} *\n\n" for move in board.legal_moves)
    (tmp_path / "book.pgn").write_text(games)
    unknown, known = (
        {line.get("judgement") for line in json_lines(games, "--openings", book)}
        for book in ("", tmp_path / "book.pgn")
    )
    assert "inaccuracy" in unknown and known == unknown - {"inaccuracy"}


def test_a_move_often_played_in_the_indexed_games_is_known(tmp_path):
    if not has_cache():
        pytest.skip("this build has no SQLite")
    games = [f'[Round "{n}"]\n\n1. g4 {"d5" if n else "e5"} *\n\n' for n in range(10)]
    output_of("index", "-", "--cache", tmp_path / "cache", stdin="".join(games))
    lines = json_lines("1. g4 d5 *", "--cache", tmp_path / "cache")
    assert [line.get("book", False) for line in lines] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "cause"), [("1. e4 e4 *", "'e4' is not a legal"), ("", "no line")]
)
def test_a_bad_file_of_openings_is_refused(tmp_path, text, cause):
    (tmp_path / "book.pgn").write_text(text)
    said = analyse("-", "--openings", tmp_path / "book.pgn", stdin=SCHOLAR, status=1).stderr
    assert "--openings" in said and cause in said


def test_tablebases_give_exact_results(syzygy):
    game = '[FEN "8/8/4k3/8/8/3K4/4P3/8 w - - 0 1"] 1. e4 Ke5 2. Ke3 Ke6 3. Kf4 Kd7 4. Ke5 Ke7 *'
    lines = json_lines(game, "--syzygy", syzygy, "--multipv", 2, limit=("--depth", 1))
    with chess.syzygy.open_tablebase(str(syzygy)) as tables:
        outcomes = [tables.probe_wdl(chess.Board(line["fen"])) // 2 for line in lines]
        for line, outcome in zip(lines, outcomes, strict=True):
            board = chess.Board(line["fen"])
            board.push_uci(line["bestmove"])
            assert line["cp"] == 20000 * outcome and tables.probe_wdl(board) == -2 * outcome
    thrown = [ply for ply in range(len(lines) - 1) if outcomes[ply] > -outcomes[ply + 1]]
    assert list(marks_in(lines)) == thrown and lines[0]["reason"] == "lost win"
    assert "no table" in analyse("-", "--syzygy", syzygy.parent, stdin=game, status=1).stderr


def test_a_mate_that_a_test_asks_for_is_proven():
    problem = "kbK5/pp6/1P6/8/8/8/8/R7 w - - dm {};\n"
    found, absent = json_lines(problem.format(2) + problem.format(1), limit=("--depth", 1))
    assert (found["solved"], found["mate"], found["bestmove"]) == (True, 2, "a1a6")
    assert not absent["solved"]


@pytest.mark.parametrize(
    ("fen", "key", "moves"),
    [
        ("3N3K/B2bRB2/1Qp4p/1R1pppp1/1P2k3/r3pNP1/2P1P3/b2r3q w", "d8b7", 2),
        ("8/p4P1K/rb1N2Bp/p3P3/N3R1P1/1P1k1P2/1Pbrnp2/2R2Q2 w", "h7h6", 2),
        ("5n2/KR2p3/2pp4/k2p4/P7/pPpN2Bb/5pp1/5rq1 w", "g3e5", 3),
    ],
)
def test_a_short_mate_with_a_quiet_key_is_found_unasked(fen, key, moves):
    [found] = json_lines(fen, limit=("--nodes", 100_000))
    assert (found["bestmove"], found["mate"]) == (key, moves)


USERS_GAME = (
    "1. e4 { [%eval 9.99] } e5 $6 (1... c5 { [%eval 0.3] } 2. Nf3) 2. Qh5 {mine} Ke7 $2 "
    "3. Nf3 a6 4. Qxe5# 1-0\n"
)


def test_a_second_analysis_replaces_the_first_and_keeps_the_users_notes():
    shallow = analyse("-", stdin=USERS_GAME, limit=("--depth", 1)).stdout
    deep = analyse("-", stdin=USERS_GAME, limit=("--depth", 6)).stdout
    assert shallow.split(b"\n", 1)[1] != deep.split(b"\n", 1)[1]
    assert analyse("-", stdin=shallow, limit=("--depth", 6)).stdout == deep
    text = b" ".join(deep.split())
    assert all(note in text for note in (b"9.99", b"e5 $6", b"c5", b"{mine}", b"Ke7 $2"))
    # As another program saves it, with the comments of a move in one.
    joined = re.sub(rb"\}\s*\{ \[%glissade", b"[%glissade", shallow)
    assert analyse("-", stdin=joined, limit=("--depth", 6)).stdout == deep


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        (r"Nf6 \$4", "Nf6 $2", r"Nf6 \$2 \{ \[%eval #1\] \} \("),
        (r"\) 4\. Qxf7", " {my idea}) 4. Qxf7", r"\{my idea\}\) 4\. Qxf7"),
        (
            r"\[%eval #1\]",
            "[%eval #1] oops",
            r"\{ \[%eval #1\] \} \{ \[%glissade mark 4\] \} \{ oops \}",
        ),
    ],
)
def test_a_note_that_the_user_has_changed_stays(old, new, kept):
    def flat(text):
        return " ".join(
            analyse("-", stdin=text, limit=("--depth", 3)).stdout.decode().split("\n", 1)[1].split()
        )

    edited, count = re.subn(old, new, flat(SCHOLAR))
    assert count == 1 and re.search(kept, flat(edited))
