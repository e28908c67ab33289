"""`go`: every limit, and what a search reports. No test relies on the network's opinion."""

import re

import chess
import pytest

from uci_client import MATE_IN_ONE, MATED, MIDDLEGAME, STALEMATE, legal_moves, play_line

MATE_IN_TWO = "k7/8/2K5/8/8/8/8/7R w - - 0 1"
MATED_IN_ONE = "k7/8/1K6/8/8/8/8/7R b - - 0 1"
TACTICAL = "r3k2r/pP3ppp/2n5/3pP3/1b4n1/2N2N2/P4PpP/R3K2R w KQkq d6 0 14"
MANY_QUEENS = "q5Q1/1Q4Q1/1Q3bK1/1q1Q3R/3qQq2/1RQ1q1Q1/k1qqqr2/1r2qQ1B w - - 0 1"
HUGE = "9" * 30


def test_depth_is_reached_and_not_passed(lasting_engine):
    answer = lasting_engine.search(MIDDLEGAME, "depth 6")
    assert answer.best_line.depth >= 6 and answer.ponder
    for column in ([info.nodes for info in answer.infos], [info.time for info in answer.infos]):
        assert column == sorted(column)


def test_one_cpu_thread_keeps_to_depth_and_nodes(engine):
    engine.set_option("Backend", "cpu")
    assert {info.depth for info in engine.search(MIDDLEGAME, "depth 4").infos} <= {1, 2, 3, 4}
    assert 5000 <= engine.search(MIDDLEGAME, "nodes 5000").best_line.nodes < 6000


@pytest.mark.parametrize("limits", ["nodes 1", "nodes 1000", "movetime 1", "depth 1"])
def test_many_queens_do_not_hide_a_mate_in_one(lasting_engine, limits):
    line = lasting_engine.search(MANY_QUEENS, limits).best_line
    assert play_line(chess.Board(MANY_QUEENS), line.pv).is_checkmate()


@pytest.mark.parametrize(("threads", "lines"), [(2, 2), (3, 7), (5, 3)])
def test_threads_divide_the_lines_between_them(engine, threads, lines):
    engine.set_option("Threads", threads)
    engine.set_option("MultiPV", lines)
    engine.search(MIDDLEGAME, "nodes 3000")  # which leaves the team in the middle of its work
    two_free_pieces = "4k3/8/2q3r1/8/4B3/8/6PP/5RK1 w - - 0 1"
    found = engine.search(two_free_pieces, "depth 9").final_lines
    assert len({line.pv[0] for line in found}) == lines
    assert [line.pv[0] for line in found[:2]] == ["e4c6", "e4g6"]
    assert all(line.depth == 9 for line in found)


def test_threads_do_not_vote_for_a_line_short_of_the_depth_asked_for(engine):
    engine.set_option("Backend", "cpu")
    engine.set_option("Threads", 8)
    for move in chess.Board().legal_moves:
        board = chess.Board()
        board.push(move)
        answer = engine.search(board.fen(), "depth 7 movetime 60000")
        assert answer.best_line.depth == 7


def test_many_queens_do_not_break_a_node_limit(engine):
    engine.set_option("Backend", "cpu")
    without_a_mate = "1QR1K1Rb/1B1QQ3/4q2r/4Qqq1/5QQ1/2q1qqQ1/3q3Q/1krqQ1q1 w - - 0 1"
    assert engine.search(without_a_mate, "nodes 1000").best_line.nodes == 1000


@pytest.mark.parametrize(
    "position",
    [
        "fen 8/8/3k4/8/8/3K4/8/8 w - - 0 1",
        "fen 8/8/3k4/8/8/3KN3/8/8 b - - 0 1",
        "fen 8/8/3k1b2/8/8/3KB3/8/8 w - - 0 1",
        "fen 8/8/3k4/8/8/3K4/P7/R7 w - - 100 90",
        "startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8",
    ],
)
def test_a_draw_by_rule_has_no_winning_chances(engine, position):
    engine.set_option("UCI_ShowWDL", "true")
    answer = engine.answer(f"position {position}", "go depth 4")
    assert {tuple(info.wdl) for info in answer.infos} == {(0, 1000, 0)}
    assert "cp 0 wdl 0 1000 0" in engine.sync("eval")[0]


def test_a_move_that_draws_by_rule_has_no_winning_chances(engine):
    engine.set_option("UCI_ShowWDL", "true")
    line = engine.search("8/8/3k4/3R4/8/8/8/K7 b - - 0 1", "depth 4").best_line
    assert (line.pv[0], line.wdl) == ("d6d5", [0, 1000, 0])


def test_movetime_is_used(lasting_engine):
    assert lasting_engine.search(MIDDLEGAME, "movetime 200").best_line.time >= 100


@pytest.mark.parametrize(
    "limits",
    [
        "wtime 200 btime 200 winc 2 binc 2",
        "wtime 60 btime 60 movestogo 1",
        "wtime 400 btime 400 movestogo 40",
        "wtime 200 btime 200 movestogo -1 winc -5",
        f"wtime 100 btime {HUGE} binc {HUGE}",
        "btime 100",
        "wtime 0 btime 0",
        f"wtime -{HUGE} btime 1",
        "wtime 100.5 btime 100.5 depth 0 nodes 0 movetime 0 mate 0",
        f"wtime {HUGE} btime {HUGE} winc {HUGE} movestogo {HUGE} movetime {HUGE} depth 3",
        f"depth {HUGE} mate {HUGE} nodes 2000",
        "wtime 9000000 btime 9000000 movetime 10",
        "MoveTime +10",
        "nodes 1",
        "depth 0",
        "depth -1",
        "movetime 0",
    ],
)
def test_limits_end_the_search_without_comment(lasting_engine, limits):
    assert lasting_engine.search(MIDDLEGAME, limits).notices == ""


def test_empty_clocks_do_not_override_another_limit(lasting_engine):
    answer = lasting_engine.search(MIDDLEGAME, "wtime 0 btime 0 winc 0 binc 0 depth 7")
    assert answer.best_line.depth >= 7


@pytest.mark.parametrize(
    ("limits", "complaint"),
    [
        ("dept 5", "'dept' is not a parameter"),
        ("nodes 1e6 depth 2", "nodes needs a number, not '1e6'"),
        ("movetime depth 2", "movetime needs a number"),
        ("depth 2 searchmoves e2e5", "'e2e5' in searchmoves"),
        ("searchmoves a2a3 dpeth 2", "'dpeth'"),
        ("winc 10 binc 10", ""),
    ],
)
def test_a_go_with_an_unusable_limit_still_ends(lasting_engine, limits, complaint):
    assert complaint in lasting_engine.search(MIDDLEGAME, limits).notices


def test_searchmoves_can_exclude_a_mate(lasting_engine):
    answer = lasting_engine.search(MATE_IN_ONE, "searchmoves g1g2 g1g2 g1g3 depth 4")
    assert {info.pv[0] for info in answer.infos} <= {"g1g2", "g1g3"}


@pytest.mark.parametrize(
    ("fen", "limits", "score", "plies"),
    [
        (MATE_IN_ONE, "mate 1", 1, 1),
        (MATE_IN_TWO, "mate 2", 2, 3),
        (MATED_IN_ONE, "depth 8", -1, 2),
    ],
)
def test_a_mate_is_found_and_its_line_mates(lasting_engine, fen, limits, score, plies):
    line = lasting_engine.search(fen, limits).best_line
    assert (line.unit, line.score, len(line.pv)) == ("mate", score, plies)
    assert play_line(chess.Board(fen), line.pv).is_checkmate()


@pytest.mark.parametrize(("fen", "score"), [(MATED, "mate 0"), (STALEMATE, "cp 0")])
def test_a_finished_game_has_a_score_and_no_move(lasting_engine, fen, score):
    assert f"info depth 0 score {score}" in lasting_engine.search(fen, "").lines


def test_a_repetition_of_the_move_list_scores_as_a_draw(lasting_engine):
    shuffle = "a1a2 h8g8 a2a1 g8h8 a1a2 h8g8 a2a1"
    position = f"position fen 7k/8/8/8/8/8/8/KQ6 w - - 0 1 moves {shuffle}"
    line = lasting_engine.answer(position, "go depth 4 searchmoves g8h8").best_line
    assert line.unit == "cp" and abs(line.score) <= 1


@pytest.mark.parametrize("limits", ["infinite", "infinite depth 1", "infinite wtime 1 btime 1"])
def test_an_infinite_search_answers_only_to_stop(lasting_engine, limits):
    lasting_engine.send(f"position fen {MATE_IN_ONE}", f"go {limits}")
    lasting_engine.read_until("info depth .* score mate 1")
    lasting_engine.sync("ponderhit")
    lasting_engine.sync()
    assert lasting_engine.answer("stop").move == "g1g8"


@pytest.mark.parametrize("ending", ["ponderhit", "stop"])
def test_pondering_runs_past_the_clock_until_the_gui_speaks(lasting_engine, ending):
    lasting_engine.send(f"position fen {MIDDLEGAME}", "go ponder wtime 1 btime 1")
    lasting_engine.read_until(r"info depth .* time \d\d+ ")
    lasting_engine.sync()
    lasting_engine.answer(ending).check(chess.Board(MIDDLEGAME))


def test_a_long_search_reports_its_current_move_and_a_filling_table(engine):
    engine.set_option("Hash", 1)
    engine.set_option("GpuHash", 1)
    engine.send(f"position fen {MIDDLEGAME}", "go infinite")
    report = engine.read_until(r"info depth \d+ currmove")[-1]
    move, number = re.fullmatch(r".* currmove (\S+) currmovenumber (\d+)", report).groups()
    board = chess.Board(MIDDLEGAME)
    assert move in legal_moves(board) and 1 <= int(number) <= board.legal_moves.count()
    assert 0 < engine.answer("stop").check(board).best_line.hashfull <= 1000


def test_a_search_cut_short_can_report_a_bound(engine):
    """Some of these searches end just after a score has left its window."""
    engine.set_option("Backend", "cpu")
    board, bounds = chess.Board(TACTICAL), set()
    for nodes in range(500, 30000, 100):
        engine.send("ucinewgame")
        answer = engine.search(board.fen(), f"nodes {nodes}")
        bounds |= {info.bound for info in answer.infos} - {None}
        if bounds:
            break
        board.push_uci(answer.move)
        if board.is_game_over():
            board = chess.Board(MIDDLEGAME)
    assert bounds


def count_leaves(board, depth):
    if depth == 1:
        return board.legal_moves.count()
    return sum(count_leaves(play_line(board, [move]), depth - 1) for move in legal_moves(board))


def test_perft_agrees_with_python_chess_move_by_move(lasting_engine):
    board = chess.Board(TACTICAL)
    lasting_engine.send(f"position fen {TACTICAL}")
    expected = {move: count_leaves(play_line(board, [move]), 2) for move in legal_moves(board)}
    assert lasting_engine.divide(3) == expected


def test_commands_behind_a_short_perft_wait_for_it(lasting_engine):
    lines = lasting_engine.sync("position startpos", "go perft 0", "go perft 3")
    totals = [line for line in lines if line.startswith("Nodes")]
    assert totals == ["Nodes searched: 1", "Nodes searched: 8902"]


def test_a_stopped_perft_gives_no_total(lasting_engine):
    lines = lasting_engine.sync("position startpos", "go perft 15", "stop")
    assert lines[-1] == "Nodes searched: incomplete"
