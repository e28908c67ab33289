"""The similarity cache, through CacheFile and the commands index, similar and cache."""

import itertools
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import chess
import pytest

from uci_client import (
    BACKEND,
    MIDDLEGAME,
    PROGRAM,
    ROOT,
    TIMEOUT_SECONDS,
    Client,
    error_of,
    output_of,
    play_line,
    run_program,
)

SIMULATED = os.environ.get("GLISSADE_SIMULATED")
ODD_NAME = 'O\'Brien "</script>"; DROP TABLE games; \\ \u00e9'
GAMES = """[White "{}"]
[Black "Second"]
[Event "Open"]
[Date "2001.02.03"]
[Result "1-0"]

1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. O-O 1-0

[White "Third"]
[Result "1/2-1/2"]

1. d4 d5 2. c4 e6 1/2-1/2
""".format(ODD_NAME.replace("\\", "\\\\").replace('"', '\\"'))
PAGE = 4096


@pytest.fixture(scope="module", autouse=True)
def sqlite_is_built_in():
    if "no SQLite" in error_of("cache", "--cache", "/"):
        pytest.skip("this build has no SQLite")


@contextmanager
def engine_with(cache, backend=BACKEND, program=PROGRAM):
    with Client("--backend", backend, program=program) as engine:
        engine.sync("setoption name Hash value 4", "setoption name GpuHash value 8")
        engine.set_option("CacheFile", cache)
        yield engine


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """The bytes of a cache with the two games and one analysed position, and that analysis."""
    path = tmp_path_factory.mktemp("filled") / "cache"
    output_of("index", "-", "--cache", path, stdin=GAMES)
    with engine_with(path) as engine:
        analysis = engine.search(MIDDLEGAME, "depth 10")
    assert analysis.notices == ""
    return path.read_bytes(), analysis.best_line


@pytest.fixture
def cache(tmp_path, filled):
    path = tmp_path / "my cache?.db"
    path.write_bytes(filled[0])
    return path


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def similar(cache, fen, k, *flags):
    lines = output_of("similar", "--cache", cache, "--fen", fen, "-k", k, "--json", *flags)
    return [json.loads(line) for line in lines]


def cache_report(answer):
    notices = (line.removeprefix("info string ") for line in answer.lines)
    return "\n".join(notice for notice in notices if notice.startswith("cache: "))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def mirrored(move):
    return move.translate(str.maketrans("12345678", "87654321"))


# ---- Searching


@pytest.mark.parametrize("reverse", [False, True])
def test_analysis_resumes_after_a_restart(cache, filled, reverse):
    board, cold = chess.Board(MIDDLEGAME), filled[1]
    with engine_with(cache) as engine:
        fen = (board.mirror() if reverse else board).fen()
        instant = engine.search(fen, "nodes 1")
        assert instant.best_line.score == cold.score
        assert instant.move == (mirrored(cold.pv[0]) if reverse else cold.pv[0])
        answer = engine.search(fen, "depth 10")
        assert re.fullmatch(r"cache: resuming .* depth 10", cache_report(answer))
        assert answer.best_line.depth == 10 and len(answer.best_line.pv) > 2
        assert BACKEND != "cpu" or 0 < answer.best_line.nodes < cold.nodes
        assert engine.search(fen, "depth 3").best_line.depth == 3


def test_several_lines_resume_only_from_as_many(cache):
    with engine_with(cache) as engine:
        engine.set_option("MultiPV", 3)
        assert "starting from" in cache_report(engine.search(MIDDLEGAME, "depth 6"))
        engine.sync("ucinewgame")
        answer = engine.search(MIDDLEGAME, "depth 7")
        assert "resuming" in cache_report(answer) and answer.infos[0].depth == 6
        assert len({line.pv[0] for line in answer.final_lines}) == 3


@pytest.mark.skipif(not SIMULATED, reason="there is no program with a simulated GPU")
def test_a_device_resumes_too(cache):
    with engine_with(cache, "gpu", SIMULATED) as engine:
        answer = engine.search(MIDDLEGAME, "depth 10")
        assert "resuming" in cache_report(answer) and answer.infos[0].depth == 10


@pytest.mark.parametrize(
    "moves, distance", [("f1e1 f8e8", 4), ("f1e1 f8e8 e1f1 e8f8", 0)], ids=["near", "repeated"]
)
def test_only_moves_are_taken_where_scores_may_not_hold(cache, moves, distance):
    with engine_with(cache) as engine:
        answer = engine.answer(f"position fen {MIDDLEGAME} moves {moves}", "go depth 4")
        assert re.fullmatch(
            rf"cache: trying the lines .* at distance {distance}", cache_report(answer)
        )
        assert answer.infos[0].depth == 1


def test_scores_hold_only_at_about_the_same_fifty_move_count(cache):
    with engine_with(cache) as engine:
        for count, words in ((11, "resuming"), (12, "at distance 0")):
            engine.sync("ucinewgame")
            fen = MIDDLEGAME.replace(" 1 9", f" {count} 9")
            assert words in cache_report(engine.search(fen, "depth 3"))


def test_deeper_analysis_at_a_distant_count_keeps_no_other_out(cache):
    later = MIDDLEGAME.replace(" 1 9", " 30 29")
    with engine_with(cache) as engine:
        engine.search(later, "depth 6")
        for fen, depth in ((later, 6), (later.replace(" 30 ", " 40 "), 6), (MIDDLEGAME, 10)):
            engine.sync("ucinewgame")
            answer = engine.search(fen, "depth 3")
            assert re.fullmatch(rf"cache: resuming .* depth {depth}", cache_report(answer))


@pytest.mark.parametrize(
    "earlier", ["88 60", "0 60 moves c2b2 d5d6 b2c2 d6d5"], ids=["fifty moves", "repetition"]
)
def test_draws_from_another_history_are_not_stored(cache, earlier):
    ending, stored = "8/8/8/3k4/8/8/2Q5/4K2b w - -", "SELECT 1 FROM analysis WHERE depth = 6"
    with engine_with(cache) as engine:
        engine.answer(f"position fen {ending} {earlier}", "go depth 5")
        assert "not stored" in cache_report(engine.search(f"{ending} 0 60", "depth 6"))
        engine.sync("ucinewgame")
        assert sql(cache, stored) == []
        assert "not stored" not in cache_report(engine.search(f"{ending} 0 60", "depth 6"))
    assert sql(cache, stored) == [(1,)]


def test_narrowed_and_weakened_searches_neither_reuse_nor_store(cache):
    with engine_with(cache) as engine:
        answer = engine.search(MIDDLEGAME, "depth 5 searchmoves h2h3")
        assert (answer.move, cache_report(answer)) == ("h2h3", "")
        engine.search(chess.STARTING_FEN, "depth 5 searchmoves h2h3")
        engine.set_option("Skill Level", 15)
        assert cache_report(engine.search(MIDDLEGAME, "depth 5")) == ""
    assert sql(cache, "SELECT depth FROM analysis") == [(10,)]


def test_with_no_file_the_cache_lasts_until_a_new_game(engine):
    engine.search(MIDDLEGAME, "depth 6")
    engine.set_option("Hash", 2)  # empties the table
    answer = engine.search(MIDDLEGAME, "depth 6")
    assert answer.infos[0].depth == 6 and "resuming" in cache_report(answer)
    engine.sync("ucinewgame")
    answer = engine.search(MIDDLEGAME, "depth 6")
    assert (answer.infos[0].depth, cache_report(answer)) == (1, "")


# ---- The file


def test_two_engines_share_a_new_file(tmp_path):
    with engine_with(tmp_path / "new") as first, engine_with(tmp_path / "new") as second:
        first.search(MIDDLEGAME, "depth 6")
        first.sync("ucinewgame")
        near = play_line(chess.Board(MIDDLEGAME), ["f1e1", "f8e8"]).fen()
        assert "distance 4" in cache_report(second.search(near, "depth 5"))
    assert sql(tmp_path / "new", "SELECT depth FROM analysis ORDER BY id") == [(6,), (5,)]
    assert os.listdir(tmp_path) == ["new"]


def test_a_locked_file_holds_up_no_move_and_loses_nothing(cache):
    with engine_with(cache) as engine, closing(sqlite3.connect(cache)) as other:
        other.execute("BEGIN IMMEDIATE")
        engine.search(chess.STARTING_FEN, "depth 5")
        assert "resuming" in cache_report(engine.search(MIDDLEGAME, "depth 5"))
        other.rollback()
    assert len(sql(cache, "SELECT id FROM analysis")) == 2


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def make_foreign(path):
    path.unlink()
    sql(path, "CREATE TABLE notes(text)")
    sql(path, "PRAGMA journal_mode = WAL")


BAD_FILES = {
    "text": (lambda path: path.write_text(GAMES), "not a Glissade cache"),
    "one byte": (lambda path: path.write_text("\n"), "not a Glissade cache"),
    "foreign": (make_foreign, "not a Glissade cache"),
    "newer": (lambda path: sql(path, "PRAGMA user_version = 2"), "newer"),
    "cut at a page": (lambda path: os.truncate(path, 3 * PAGE), "damaged"),
    "cut in a page": (lambda path: os.truncate(path, path.stat().st_size - 9), "damaged"),
    "index overwritten": (lambda path: overwrite(path, 3 * PAGE, b"\xff" * PAGE), "damaged"),
    "text changed": (
        lambda path: overwrite(path, path.read_bytes().find(b"Third"), b"X"),
        "damaged",
    ),
    "table gone": (lambda path: sql(path, "DROP TABLE games"), "damaged"),
}


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_named_and_left_alone(lasting_engine, cache, kind):
    spoil, complaint = BAD_FILES[kind]
    spoil(cache)
    before = files_in(cache.parent)
    notice = lasting_engine.notices(f"setoption name CacheFile value {cache}")
    assert complaint in notice and cache.name in notice
    lasting_engine.search(MIDDLEGAME, "depth 4")
    assert complaint in error_of("index", "-", "--cache", cache, stdin=GAMES)
    assert files_in(cache.parent) == before


def test_damage_that_comes_later_ends_the_use_of_the_file(cache):
    with engine_with(cache) as engine:
        sql(cache, "UPDATE analysis SET depth = 50")
        assert "damaged; it is no longer used" in engine.search(MIDDLEGAME, "depth 4").notices
        assert engine.search(chess.STARTING_FEN, "depth 4").notices == ""
    assert sql(cache, "SELECT depth FROM analysis") == [(50,)]


def test_a_file_that_is_moved_keeps_its_analysis_and_is_given_up(cache, tmp_path):
    with engine_with(cache) as engine:
        engine.search(chess.STARTING_FEN, "depth 4")
        engine.sync("ucinewgame")
        moved = cache.rename(tmp_path / "moved")
        assert "moved, replaced or deleted" in engine.search(MIDDLEGAME, "depth 4").notices
        assert "2 added" in output_of("index", "-", "--cache", cache, stdin=GAMES)[0]
    assert sql(moved, "SELECT depth FROM analysis ORDER BY id") == [(10,), (4,)]


def test_a_read_only_file_is_read_and_not_written(engine, cache):
    cache.chmod(0o444)
    before = files_in(cache.parent)
    assert "read-only" in engine.notices(f"setoption name CacheFile value {cache}")
    assert "resuming" in cache_report(engine.search(MIDDLEGAME, "depth 4"))
    engine.search(chess.STARTING_FEN, "depth 4")
    engine.set_option("CacheFile", "")
    assert "read-only" in error_of("index", "-", "--cache", cache, stdin=GAMES)
    assert similar(cache, MIDDLEGAME, 1)[0]["distance"] == 0
    assert files_in(cache.parent) == before


@contextmanager
def read_only(path):
    """The engine heeds the mode even as root."""
    mode = path.stat().st_mode
    path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        path.chmod(mode)


def analyse_and_store(engine, fen):
    engine.search(fen, "depth 5")
    engine.sync("ucinewgame")  # waits for the writing


@pytest.mark.parametrize("protected", ["file", "folder"])
@pytest.mark.parametrize("start", ["filled", "empty"])
def test_a_reader_sees_what_the_owner_writes_later(engine, cache, protected, start):
    fens = [play_line(chess.Board(), [move]).fen() for move in ("a2a3", "b2b3", "c2c3")]
    if start == "empty":
        cache.write_bytes(b"")
    with read_only(cache if protected == "file" else cache.parent):
        assert "read-only" in engine.notices(f"setoption name CacheFile value {cache}")
    assert "resuming" not in cache_report(engine.search(fens[0], "depth 1"))
    with engine_with(cache) as owner:
        analyse_and_store(owner, fens[0])
    assert "resuming" in cache_report(engine.search(fens[0], "depth 1"))
    assert os.listdir(cache.parent) == [cache.name]
    with engine_with(cache) as owner:
        analyse_and_store(owner, fens[1])
        assert "resuming" in cache_report(engine.search(fens[1], "depth 1"))
        analyse_and_store(owner, fens[2])
    assert "resuming" in cache_report(engine.search(fens[2], "depth 1"))
    copy = cache.with_name("copy")
    copy.write_bytes(cache.read_bytes())
    assert sql(copy, "SELECT count(*) FROM analysis WHERE depth = 5") == [(3,)]


def test_a_read_only_file_that_is_replaced_is_given_up(engine, cache, filled):
    with read_only(cache):
        engine.sync(f"setoption name CacheFile value {cache}")
    other = cache.with_name("other")
    other.write_bytes(filled[0])
    other.replace(cache)
    assert "moved, replaced or deleted" in engine.search(MIDDLEGAME, "depth 4").notices


def test_every_path_is_a_plain_file_and_only_writers_make_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "No such file" in error_of("cache", "--cache", "absent")
    assert "No such file" in error_of("similar", "--cache", "absent", "--fen", MIDDLEGAME)
    assert "No such file" in error_of("index", "-", "--cache", "absent/cache", stdin=GAMES)
    assert "a folder" in error_of("cache", "--cache", ".")
    (tmp_path / "empty").touch()
    assert "games: 0, with 0 positions" in output_of("cache", "--cache", "empty")
    names = [":memory:", "empty", "file:x?mode=ro"]
    for name in names:
        assert "2 added" in output_of("index", "-", "--cache", name, stdin=GAMES)[0]
    assert sorted(os.listdir()) == names


def test_the_limit_drops_the_shallowest_analysis_and_no_games(cache):
    """The filler rows are added while the engine has the file open, so nothing reads them."""
    depths = list(range(11, 51))
    random.Random(1).shuffle(depths)
    with engine_with(cache) as engine:
        rows = ", ".join(f"({depth}, {depth}, zeroblob(50000))" for depth in depths)
        sql(cache, f"INSERT INTO analysis(key, depth, body) VALUES {rows}")
        engine.set_option("CacheLimit", 1)
    kept = [depth for (depth,) in sql(cache, "SELECT depth FROM analysis ORDER BY depth")]
    assert kept == list(range(kept[0], 51)) and 0.8 < len(kept) * 50000 / 2**20 <= 0.9
    sql(cache, "DELETE FROM analysis")
    figures = output_of("cache", "--cache", cache)
    assert "limit: 1 MB of analysis" in figures and "games: 2, with 13 positions" in figures
    assert "limit: 7 MB of analysis" in output_of("cache", "--cache", cache, "--limit", 7)


def cache_benchmark(*words):
    tool = [sys.executable, ROOT / "tools" / "cache_benchmark.py", *words]
    return subprocess.check_output([*tool, "--engine", f"'{PROGRAM}' --backend cpu"], text=True)


def test_the_file_survives_kills():
    assert "3 kills: the file opened each time" in cache_benchmark("kills", "--kills", "3")


def test_the_benchmark_measures_the_resumed_search_and_not_the_recalled_line():
    output = cache_benchmark("resume", "--positions", "2", "--go", "depth 10")
    cold, resumed = map(int, re.findall(r"nodes: (\d+) cold, (\d+) with the cache", output)[0])
    assert 0 < resumed < cold


def test_the_first_format_still_opens(tmp_path):
    path = tmp_path / "cache"
    with closing(sqlite3.connect(path)) as database:
        database.executescript((ROOT / "tests" / "cache_format_1.sql").read_text())
    board = play_line(chess.Board(), ["d2d4"])
    analysed, played = similar(path, board.fen(), 2)
    assert (analysed["fen"], analysed["analysis"]["depth"]) == (board.fen(), 4)
    assert (played["distance"], played["game"]["white"], played["move"]) == (0, "Third", "d7d5")
    assert "1 added, 1 there already" in output_of("index", "-", "--cache", path, stdin=GAMES)[0]
    with engine_with(path) as engine:
        engine.search(board.fen(), "depth 5")
    assert len(sql(path, "SELECT DISTINCT key FROM analysis")) == 1


# ---- The commands


def test_similar_gives_the_game_and_mirrors_its_move(cache):
    board = play_line(chess.Board(), ["e2e4", "e7e5", "g1f3", "b8c6", "f1b5", "a7a6"])
    for query, move in ((board, "e1g1"), (board.mirror(), "e8g8")):
        found = similar(cache, query.fen(), 256)
        assert len(found) == 3 and sorted(found, key=lambda match: match["distance"]) == found
        assert (found[0]["fen"], found[0]["distance"], found[0]["move"]) == (board.fen(), 0, move)
        game = found[0]["game"]
        assert (game["white"], game["result"], game["san"]) == (ODD_NAME, "1-0", "O-O")
    text = "\n".join(output_of("similar", "--cache", cache, "--fen", board.mirror().fen(), "-k3"))
    assert f"{ODD_NAME} - Second, Open, 2001.02.03, 1-0: played 4.O-O" in text
    assert "r . b q k b n r" in text and "White won 0, 1 drawn, Black won 1" in text


def test_a_stored_bound_is_shown_as_one(tmp_path):
    # Only some searches end on a failed window, and which ones depends on the network.
    fens = [play_line(chess.Board(MIDDLEGAME), [move]).fen() for move in ("f3g5", "c3d5", "e3e4")]
    with Client("--backend", "cpu") as engine:
        for number, (nodes, fen) in enumerate(itertools.product(range(3000, 30000, 500), fens)):
            cache = tmp_path / str(number)
            engine.sync("ucinewgame", f"setoption name CacheFile value {cache}")
            if bound := engine.search(fen, f"nodes {nodes}").best_line.bound:
                break
    assert similar(cache, fen, 1)[0]["analysis"]["bound"] == bound
    text = "".join(output_of("similar", "--cache", cache, "--fen", fen))
    assert f", {bound} bound " in text
    [exported] = output_of("cache", "export", "--cache", cache)
    assert chess.Board().set_epd(exported)["c1"] == f"{bound} bound"
    game = f'[FEN "{fen}"]\n\n{next(iter(chess.Board(fen).legal_moves))} *'
    output_of("index", "-", "--cache", cache, stdin=game)
    explore = ("explore", "--cache", cache, "--fen", fen)
    assert f", {bound} bound " in "".join(output_of(*explore))
    assert json.loads(*output_of(*explore, "--json"))["best"]["bound"] == bound


def test_similar_answers_each_position_of_a_file(cache):
    fens = [MIDDLEGAME, chess.STARTING_FEN]
    lines = output_of("similar", "-", "--cache", cache, "-k3", "--json", stdin="\n".join(fens))
    found = [json.loads(line) for line in lines]
    assert [(match["query"], match["fen"]) for match in found[::3]] == [(fen, fen) for fen in fens]
    assert found == [match for fen in fens for match in similar(cache, fen, 3)]
    no_rook = run_program("similar", "--cache", cache, "--fen", "4k3/8/8/8/8/8/8/4K3 w K -")
    assert "--fen: dropped a castling right" in no_rook.stderr
    assert "--fen: " in error_of("similar", "--cache", cache, "--fen", "8/8 w")
    assert "either --fen or a file" in error_of("similar", "--cache", cache)


def test_similar_names_a_tag_that_is_in_another_encoding(tmp_path):
    games, cache = tmp_path / "games.pgn", tmp_path / "cache"
    games.write_text('[Black "R\u00e9ti"]\n\n1. e4 *\n', encoding="latin-1")
    output_of("index", games, "--cache", cache)
    result = run_program("similar", "--cache", cache, "--fen", MIDDLEGAME, "--json")
    [warning] = result.stderr.splitlines()
    assert warning.startswith("the Black tag of a game in the cache is not valid UTF-8")
    assert '"black":"R\ufffdti"' in result.stdout
    assert similar(cache, MIDDLEGAME, 1, "--encoding", "latin1")[0]["game"]["black"] == "R\u00e9ti"


def test_a_report_tells_games_without_tags_apart(tmp_path):
    own = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n"
    others = "1. d4 d5 2. c4 0-1\n\n1. c4 c5 2. g3 1/2-1/2\n"
    output_of("index", "-", "--cache", tmp_path / "cache", stdin=f"{own}\n{others}")
    flags = ["--cache", tmp_path / "cache", "--format", "html", "--depth", 3, "--backend", "cpu"]
    page = "".join(output_of("analyse", "-", *flags, stdin=own))
    games, _ = json.JSONDecoder().raw_decode(page.rpartition('"similar":')[2])
    assert sorted(game["result"] for game in games) == ["0-1", "1/2-1/2"]


def test_the_gpu_gives_the_same_neighbours(cache, gpu):
    on = {name: similar(cache, MIDDLEGAME, 256, "--backend", name) for name in ("cpu", "gpu")}
    assert on["gpu"] == on["cpu"]


def test_index_goes_on_after_bad_games_and_files(cache, tmp_path):
    games = f'[Event "Bad"]\n\n1. e5 *\n\n{GAMES}\n[Event "Pass"]\n\n1. e4 -- 2. d4 *\n'
    result = run_program("index", tmp_path / "absent.pgn", "-", "--cache", cache, stdin=games)
    assert result.returncode == 1 and "absent.pgn" in result.stderr and "e5" in result.stderr
    assert "1 added, 2 there already, 1 skipped" in result.stdout
    assert "games: 3, with 15 positions" in output_of("cache", "--cache", cache)


def test_merging_keeps_the_deeper_analysis_and_export_gives_it(cache, filled, tmp_path):
    other, board = tmp_path / "other", chess.Board(MIDDLEGAME)
    with engine_with(other) as engine:
        engine.search(MIDDLEGAME, "depth 4")
        engine.search("k7/8/2K5/8/8/8/8/7R w - - 0 1", "depth 6")
    took = output_of("cache", "merge", cache, other, "--cache", other)
    assert took == ["took 2 of 4 games and 1 of 3 entries of analysis"]
    first, mate = (
        chess.Board.from_epd(line) for line in output_of("cache", "export", "--cache", other)
    )
    assert first[0].fen() == board.fen() and mate[1]["ce"] == 32767 - 3
    assert (first[1]["acd"], first[1]["ce"]) == (10, filled[1].score)
    assert [move.uci() for move in first[1]["pv"]] == filled[1].pv


def start_analysing(engine):
    engine.send(f"position fen {MIDDLEGAME}", "go infinite")
    engine.read_until_depth(8)


def test_a_search_is_stored_while_it_runs(tmp_path):
    with engine_with(tmp_path / "cache") as engine:
        start_analysing(engine)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not output_of("cache", "export", "--cache", tmp_path / "cache"):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        engine.answer("stop")


def test_sigterm_stores_the_search_and_the_next_shows_it_at_once(tmp_path):
    with pytest.raises(InterruptedError), engine_with(tmp_path / "cache") as engine:
        start_analysing(engine)
        engine.process.terminate()
        last = engine.answer().best_line
        assert engine.process.wait(TIMEOUT_SECONDS) == -signal.SIGTERM
        raise InterruptedError  # which spares the client its check for a clean exit
    with engine_with(tmp_path / "cache") as engine:
        first = engine.search(MIDDLEGAME, "nodes 1").infos[0]
    assert (first.nodes, first.depth, first.pv) == (0, last.depth, last.pv)


def test_a_stored_mate_is_reused_while_it_comes_in_time(tmp_path):
    problem = "kbK5/pp6/1P6/8/8/8/8/R7 w - - {} 70"
    with engine_with(tmp_path / "cache") as engine:
        assert engine.search(problem.format(0), "depth 30").best_line.score == 2
    for count, is_reused in [(60, True), (98, False)]:
        with engine_with(tmp_path / "cache") as engine:
            first = engine.search(problem.format(count), "nodes 1").infos[0]
        assert ((first.nodes, first.unit, first.score) == (0, "mate", 2)) == is_reused
