"""Syzygy tablebases, with python-chess's prober as the reference."""

import os
import random
import shutil
from itertools import islice

import chess
import chess.syzygy
import pytest

from endings import random_position, won_positions
from uci_client import Client, play_line

CERTAIN_CENTIPAWNS = 15_000  # above every estimate
ROOK_ENDING = "8/8/8/4k3/8/8/8/KR6 w - - 0 1"
QUEEN_AGAINST_ROOK = "8/8/2r5/3k4/8/8/8/K3Q3 w - - 0 1"
BISHOP_AND_KNIGHT = "8/8/8/4k3/8/8/8/KBN5 w - - {} 90"
DEFAULT_OPTIONS = {"Threads": 1, "MultiPV": 1, "SyzygyProbeLimit": 7, "Syzygy50MoveRule": "true"}


@pytest.fixture(scope="module")
def reference(syzygy):
    with chess.syzygy.open_tablebase(str(syzygy)) as tables:
        yield tables


@pytest.fixture(scope="module")
def lasting_prober(syzygy, lasting_engine):
    found = use_tables(lasting_engine, syzygy)
    assert found == ["found 35 WDL and 35 DTZ tablebases of up to 4 pieces"]
    return lasting_engine


@pytest.fixture
def prober(lasting_prober):
    """An engine with all the tables. Tests share it, since checking the files takes a while."""
    for name, value in DEFAULT_OPTIONS.items():
        lasting_prober.set_option(name, value)
    lasting_prober.sync("ucinewgame")
    return lasting_prober


@pytest.fixture
def folder(syzygy, tmp_path):
    """A copy of the tables to damage."""
    return copy_of(syzygy.iterdir(), tmp_path / "my tables")


@pytest.fixture
def small_folder(syzygy, tmp_path):
    """Only KQvKR and the five endings of three pieces, which are much quicker to check."""
    return copy_of([*syzygy.glob("K?vK.*"), *syzygy.glob("KQvKR.*")], tmp_path / "few tables")


def copy_of(files, folder):
    folder.mkdir()
    for file in files:
        shutil.copyfile(file, folder / file.name)
    return folder


def use_tables(engine, paths):
    return engine.notices(f"setoption name SyzygyPath value {paths}").splitlines()


def search_game(engine, board, limits="depth 2"):
    """Sends the moves too, so that the engine knows of repetitions."""
    moves = " ".join(move.uci() for move in board.move_stack)
    position = f"position fen {board.root().fen()} moves {moves}"
    return engine.answer(position, f"go {limits}").check(board)


def outcome(answer):
    """1, 0 or -1; fails on a score that is only an estimate."""
    score = answer.best_line.score
    assert answer.best_line.unit == "mate" or score == 0 or abs(score) > CERTAIN_CENTIPAWNS
    return (score > 0) - (score < 0)


def outcome_of(engine, fen):
    return outcome(engine.search(fen, "depth 2"))


def hits(engine, fen):
    return engine.search(fen, "depth 1").best_line.tbhits


def after(fen, moves):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_uci(move)
    return board


# ---- Outcomes and moves


def check_random_positions(engine, reference):
    generator = random.Random(1)
    for _ in range(150):
        board = random_position(generator)
        wdl = reference.probe_wdl(board)
        answer = search_game(engine, board)
        assert 2 * outcome(answer) == wdl, board.fen()
        board.push_uci(answer.move)
        assert -reference.probe_wdl(board) == wdl, board.fen()


def test_the_score_and_the_move_keep_the_outcome(prober, reference):
    check_random_positions(prober, reference)


def test_the_outcome_is_kept_without_distance_tables(folder, engine, reference):
    for file in folder.glob("*.rtbz"):
        file.unlink()
    assert "found 35 WDL and 0 DTZ" in use_tables(engine, folder)[-1]
    check_random_positions(engine, reference)


def test_multipv_gives_every_move_its_outcome_best_first(prober, reference):
    prober.set_option("MultiPV", 256)
    lines = prober.search(QUEEN_AGAINST_ROOK, "depth 2").final_lines
    expected = [-reference.probe_wdl(after(QUEEN_AGAINST_ROOK, line.pv[0])) // 2 for line in lines]
    assert len(lines) == chess.Board(QUEEN_AGAINST_ROOK).legal_moves.count()
    assert [(line.score > 0) - (line.score < 0) for line in lines] == expected
    assert expected == sorted(expected, reverse=True) and (expected[0], expected[-1]) == (1, -1)


def test_en_passant_counts(prober, reference):
    fens = [f"7k/8/8/3pP3/8/8/8/K7 w - {square} 0 1" for square in ("d6", "-")]
    expected = [reference.probe_wdl(chess.Board(fen)) // 2 for fen in fens]
    assert expected[0] != expected[1]
    assert [outcome_of(prober, fen) for fen in fens] == expected


def test_castling_rights_are_not_probed(prober):
    assert hits(prober, "4k3/8/8/8/8/8/8/4K2R w K - 0 1") == 0
    assert hits(prober, "4k3/8/8/8/8/8/8/4K2R w - - 0 1") > 0


def test_threads_probe_after_captures(prober):
    prober.set_option("Threads", 4)
    answer = prober.search("8/8/8/3k4/8/8/1r6/K1B1N3 w - - 0 1", "depth 6")
    assert answer.best_line.tbhits > 0
    assert outcome(answer) == 1


def test_the_probe_limit(prober):
    prober.set_option("SyzygyProbeLimit", 3)
    assert hits(prober, BISHOP_AND_KNIGHT.format(0)) == 0
    assert hits(prober, ROOK_ENDING) > 0
    prober.set_option("SyzygyProbeLimit", 0)
    assert hits(prober, ROOK_ENDING) == 0


def test_a_win_that_comes_too_late_is_a_draw_only_under_the_rule(prober):
    assert outcome_of(prober, BISHOP_AND_KNIGHT.format(80)) == 0
    prober.set_option("Syzygy50MoveRule", "false")
    assert outcome_of(prober, BISHOP_AND_KNIGHT.format(80)) == 1


@pytest.mark.parametrize("spare_plies", [1, 60])
def test_wins_are_converted_at_depth_one(prober, reference, spare_plies):
    hard = [chess.Board(BISHOP_AND_KNIGHT.format(0)), chess.Board(QUEEN_AGAINST_ROOK)]
    for board in [*hard, *islice(won_positions(reference, seed=2), 6)]:
        board.halfmove_clock = max(0, 100 - reference.probe_dtz(board) - spare_plies)
        winner = board.turn
        while board.legal_moves and board.halfmove_clock < 100 and not board.is_repetition(3):
            board.push_uci(search_game(prober, board, "depth 1").move)
        assert board.is_checkmate() and board.turn != winner, board.root().fen()


def test_bishop_and_knight_mate_with_no_tables(reference):
    """The TT entries of earlier moves must not keep the winner going round in circles."""

    def resistance(move):
        return reference.probe_dtz(play_line(board, [move.uci()])) or float("inf")

    board = chess.Board("8/5B2/8/8/8/7k/4N3/2K5 w - - 0 1")
    with Client("--backend", "cpu") as engine:
        while board.legal_moves and board.halfmove_clock < 100 and not board.is_repetition(3):
            if board.turn == chess.WHITE:
                board.push_uci(search_game(engine, board, "nodes 150000").move)
            else:
                board.push(max(board.legal_moves, key=resistance))
    assert board.is_checkmate()


def test_a_third_repetition_is_a_draw(prober):
    shuffle = "b1b2 e5e6 b2b1 e6e5 b1b2 e5e6"
    board = after(ROOK_ENDING, shuffle)
    assert outcome(search_game(prober, board)) == 1
    assert outcome(search_game(prober, board, "depth 1 searchmoves b2b1")) == 0
    rescue = search_game(prober, after(ROOK_ENDING, f"{shuffle} b2b1"))
    assert (rescue.move, outcome(rescue)) == ("e6e5", 0)


# ---- Missing and damaged files


def overwritten(data, start, patch):
    return data[:start] + patch + data[start + len(patch) :]


NOISE = random.Random(3).randbytes(4096)
DAMAGE = {
    "empty": (lambda data: b"", "is empty"),
    "tiny": (lambda data: data[:3], "is not a Syzygy table"),
    "web page": (lambda data: b"<html>Not found</html>".ljust(80), "is not a Syzygy table"),
    "cut": (lambda data: data[:1000], "is incomplete"),
    "cut to a possible size": (lambda data: data[:-64], "is incomplete"),
    "other pieces": (lambda data: overwritten(data, 6, b"\x11"), "another ending's table"),
    "header": (lambda data: overwritten(data, 11, b"\x7f\x7f"), "is damaged in its header"),
    "noise": (lambda data: overwritten(data, len(data) // 2, NOISE), "is damaged in its data"),
    "hole": (lambda data: overwritten(data, len(data) // 2, bytes(4096)), "is damaged in its data"),
}


@pytest.mark.parametrize("name", ["KQvKR.rtbw", "KQvKR.rtbz"])
@pytest.mark.parametrize("kind", DAMAGE)
def test_a_bad_file_is_named_and_left_out(small_folder, engine, name, kind):
    damage, cause = DAMAGE[kind]
    file = small_folder / name
    file.write_bytes(damage(file.read_bytes()))
    complaint, *_, summary = use_tables(engine, small_folder)
    assert str(file) in complaint and cause in complaint
    has_outcomes = name.endswith(".rtbz")
    assert summary.startswith(f"found {6 if has_outcomes else 5} WDL and 5 DTZ")
    score = engine.search(QUEEN_AGAINST_ROOK, "depth 1").best_line.score
    assert (score > CERTAIN_CENTIPAWNS) == has_outcomes
    assert outcome_of(engine, ROOK_ENDING) == 1


def test_play_goes_on_with_no_usable_file(engine, tmp_path):
    (tmp_path / "KRvK.rtbw").write_text("<html>Not found</html>")
    complaint, summary = use_tables(engine, tmp_path)
    assert "KRvK.rtbw is not a Syzygy table" in complaint
    assert "no usable tablebases" in summary
    assert hits(engine, ROOK_ENDING) == 0


def test_a_later_folder_stands_in_for_a_bad_file(folder, syzygy, engine):
    (folder / "KRvK.rtbw").unlink()
    os.mkfifo(folder / "KRvK.rtbw")
    complaint, summary = use_tables(engine, f"{folder}::{syzygy}")
    assert "KRvK.rtbw is not a regular file" in complaint
    assert "35 WDL and 35 DTZ" in summary
    assert outcome_of(engine, ROOK_ENDING) == 1


def test_missing_folders_and_files_are_named(folder, engine):
    (folder / "KPvK.rtbw").unlink()
    (folder / "KQvKR.rtbz").unlink()
    no_folder, no_files, _ = use_tables(engine, f"{folder}/absent:{folder}")
    assert f"{folder}/absent cannot be read" in no_folder
    assert no_files == "tablebase files are missing: KPvK.rtbw KQvKR.rtbz"
    assert outcome_of(engine, QUEEN_AGAINST_ROOK) == 1


def test_a_new_path_replaces_the_tables_in_use(small_folder, engine, tmp_path):
    for no_tables in (tmp_path, "<empty>"):
        use_tables(engine, small_folder)
        assert hits(engine, ROOK_ENDING) > 0
        use_tables(engine, no_tables)
        assert hits(engine, ROOK_ENDING) == 0


def replace_by_a_pipe(file):
    file.unlink()
    os.mkfifo(file)


def flip_a_bit(file):
    """Leaves the size and the time of writing as they were."""
    status, data = file.stat(), file.read_bytes()
    file.write_bytes(overwritten(data, len(data) // 2, bytes([data[len(data) // 2] ^ 1])))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


LATER_DAMAGE = {
    "emptied": lambda file: os.truncate(file, 0),
    "cut": lambda file: os.truncate(file, file.stat().st_size // 2),
    "removed": lambda file: file.unlink(),
    "pipe": replace_by_a_pipe,
    "noise": lambda file: file.write_bytes(overwritten(file.read_bytes(), 8, NOISE)),
    "one bit": flip_a_bit,
}


@pytest.mark.parametrize("name", ["KQvKR.rtbw", "KQvKR.rtbz"])
@pytest.mark.parametrize("kind", LATER_DAMAGE)
@pytest.mark.parametrize("used_before", [False, True])
def test_a_file_that_changes_in_use_is_given_up(small_folder, engine, name, kind, used_before):
    use_tables(engine, small_folder)
    assert not used_before or outcome_of(engine, QUEEN_AGAINST_ROOK) == 1
    LATER_DAMAGE[kind](small_folder / name)
    engine.sync("ucinewgame")
    answers = [engine.search(QUEEN_AGAINST_ROOK, "depth 1") for _ in range(2)]
    assert [answer.notices.count(name) for answer in answers] == [1, 0]
    assert (answers[0].best_line.score > CERTAIN_CENTIPAWNS) == name.endswith(".rtbz")
    assert outcome_of(engine, ROOK_ENDING) == 1


def test_a_fault_that_threads_meet_is_told_before_the_next_search(small_folder, engine):
    engine.set_option("Threads", 4)
    use_tables(engine, small_folder)
    os.truncate(small_folder / "KQvKR.rtbw", 100)
    answers = [engine.search("8/8/2r5/3k4/8/8/4n3/K3Q3 w - - 0 1", "depth 4") for _ in range(3)]
    assert [answer.notices.count("KQvKR.rtbw has changed") for answer in answers] == [0, 1, 0]


def test_stray_bytes_never_stop_play(folder, syzygy, engine):
    generator = random.Random(4)
    for _ in range(3):
        use_tables(engine, "<empty>")
        for file in sorted(syzygy.iterdir()):
            data = file.read_bytes()
            place = generator.randrange(generator.choice([64, len(data)]))
            (folder / file.name).write_bytes(overwritten(data, place, generator.randbytes(1)))
        assert use_tables(engine, f"{folder}:{syzygy}")[-1].startswith("found 35 WDL and 35 DTZ")
        for _ in range(20):
            search_game(engine, random_position(generator))
