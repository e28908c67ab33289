"""`go mate` as a proof, beside a brute-force search with python-chess."""

import random

import pytest

from uci_client import MIDDLEGAME, cornered_king, play_line

# Only 1. Ra6 mates in two, by zugzwang, which a null move would hide.
ZUGZWANG = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"
ROOK_LADDER = "7k/8/8/8/8/8/R7/1R4K1 w - - {} 80"


def is_mated_within(board, moves):
    if board.is_game_over() or moves == 0:
        return board.is_checkmate()
    return all(
        next(keys_of(play_line(board, [reply.uci()]), moves), None) for reply in board.legal_moves
    )


def keys_of(board, moves):
    return (
        move.uci()
        for move in board.legal_moves
        if is_mated_within(play_line(board, [move.uci()]), moves - 1)
    )


@pytest.mark.parametrize("threads", [1, 3])
def test_the_keys_are_those_of_brute_force(engine, threads):
    engine.set_option("MultiPV", 100)
    engine.set_option("Threads", threads)
    rng, problems = random.Random(threads), 0
    for _ in range(20):
        board = cornered_king(rng)
        keys = set(keys_of(board, 2))
        answer = engine.search(board.fen(), "mate 2")
        problems += bool(keys)
        if not keys:
            assert answer.notices == "there is no mate in 2"
            continue
        assert {line.pv[0] for line in answer.final_lines} == keys
        for line in answer.final_lines:
            assert line.score == (1 if line.pv[0] in keys_of(board, 1) else 2)
            assert len(line.pv) == 2 * line.score - 1 and play_line(board, line.pv).is_checkmate()
    assert 0 < problems < 20


def test_a_mate_by_zugzwang_is_found(engine):
    engine.set_option("MultiPV", 2)
    answer = engine.search(ZUGZWANG, "mate 2")
    assert (answer.move, len(answer.final_lines)) == ("a1a6", 1)
    assert answer.notices == "there is no other mate in 2"
    assert engine.search(ZUGZWANG, "mate 2 searchmoves a1a5 a1a7").notices.endswith("no mate in 2")


def test_a_middlegame_is_proven_to_have_no_mate(engine):
    assert engine.search(MIDDLEGAME, "mate 4").notices == "there is no mate in 4"
    assert engine.search(MIDDLEGAME, "mate 20 nodes 5000").notices == ""


def test_the_fifty_move_rule_stops_a_mate(engine):
    assert engine.search(ROOK_LADDER.format(97), "mate 2").best_line.score == 2
    assert engine.search(ROOK_LADDER.format(98), "mate 2").notices == "there is no mate in 2"


def test_a_third_repetition_is_no_key(engine):
    engine.set_option("MultiPV", 3)
    after_key = "7k/R7/8/8/8/8/8/1R4K1 b - - 0 1"
    moves = "h8g8 a7a2 g8h8 a2a7 h8g8 a7a2 g8h8"
    answer = engine.answer(f"position fen {after_key} moves {moves}", "go mate 2")
    assert [line.pv[0] for line in answer.final_lines] == ["b1b7"]
