"""The tuning build, and tools/tune.py on simulated and on real games."""

import json
import os
import random
import shutil
import subprocess

import pytest

import tune
from matchplay.stats import Sprt, estimate_elo, score_from_elo
from tuning.spsa import Progress, Spsa
from tuning.table import Parameter, default_values, read_parameters, write_defaults
from tuning.trials import Candidate, InOrder, Screening, SequentialTests
from uci_client import MIDDLEGAME, ROOT, Client, error_of, output_of

ENGINE = ROOT / os.environ.get("GLISSADE_TUNING", "glissade-tuning")
TABLE = ROOT / "engine/search/params.h"
BLUNDERING = "EVAL_FADING_PLIES=120,LMP_BASE=1,RFP_MARGIN=30,RFP_IMPROVING=150"
TOY = {name: Parameter(name, 50, 0, 100, 10) for name in "ABC"}


def test_a_rule_of_the_team_reaches_the_card(emulated_card):
    with Client(program=ENGINE) as client:
        client.sync()
        assert any("warps" in line for line in client.sync("setoption name TEAM_MAX_LEAD value 1"))


def simulate(experiment, elo_of):
    dice = random.Random(1)
    while not experiment.is_decided() and (pair := experiment.next_pair()):
        number, first, second = pair
        chance = score_from_elo(elo_of(first) - elo_of(second))
        experiment.record(number, sum(2 * (dice.random() < chance) for _ in range(2)))


def toy_elo(values):
    return values["A"] - values["B"]


def toy_candidates():
    return [Candidate(name, {name: 100}) for name in TOY]


def test_sequential_tests_pass_only_the_gain():
    tests = SequentialTests(default_values(TOY), toy_candidates(), Sprt(0, 20), pairs=100_000)
    simulate(tests, toy_elo)
    verdicts = [line.split()[-1] for line in tests.report().splitlines()]
    assert verdicts == ["passed", "failed", "failed"]


def test_screening_measures_every_change_in_all_games():
    candidates = toy_candidates()
    simulate(Screening(default_values(TOY), candidates, pairs=5000, seed=1), toy_elo)
    assert [sum(each.pair_counts) for each in candidates] == [5000] * 3
    found = [estimate_elo(each.pair_counts).elo for each in candidates]
    assert found == pytest.approx([50, -50, 0], abs=10)


def test_results_count_in_the_order_in_which_their_pairs_began():
    results = InOrder()
    assert [list(results.add(pair, 4 - pair)) for pair in (2, 0, 1)] == [
        [],
        [(0, 4)],
        [(1, 3), (2, 2)],
    ]


def test_spsa_finds_an_optimum(tmp_path):
    progress = Progress({"A": 50.0, "B": 50.0}, pairs=8000, rate=0.01)
    tuning = Spsa(TOY, default_values(TOY), progress, tmp_path / "state")
    simulate(tuning, lambda values: -((values["A"] - 80) ** 2 + (values["B"] - 30) ** 2) / 10)
    assert progress.values == pytest.approx({"A": 80, "B": 30}, abs=5)


def run(capsys, *words, status=0):
    flags = ["--engine", str(ENGINE), "--nodes", "60", "--backend", "cpu", "--threads", "2"]
    assert tune.main([words[0], *flags, *map(str, words[1:])]) == status
    output = capsys.readouterr()
    return output.err if status else output.out


def test_the_tuning_build_searches_as_the_release_does():
    tuned = subprocess.check_output([ENGINE, "bench", "--depth", "7"], text=True)
    assert tuned.split()[-4] == output_of("bench", "--depth", "7")[-1].split()[0]
    assert "make tuning" in error_of("parameters")


def test_a_parameter_is_an_option_that_changes_the_search():
    with Client("--backend", "cpu", program=ENGINE) as client:
        assert "option name LMP_BASE type spin" in "\n".join(client.sync("uci"))
        before = client.search(MIDDLEGAME, "depth 7").best_line.nodes
        client.sync("setoption name lmp_base value 1", "ucinewgame")
        assert client.search(MIDDLEGAME, "depth 7").best_line.nodes != before


def test_equal_sides_tie_and_a_known_loss_is_found(capsys):
    equal = f"LMP_BASE={read_parameters(ENGINE)['LMP_BASE'].value}"
    flags = ("--nodes", 300, "--games", 400, "--bounds", -20, 20)
    tie, loss = run(capsys, "sprt", equal, BLUNDERING, *flags).splitlines()
    assert ": +0.0 +/-" in tie
    assert loss.endswith("failed")


def test_a_card_plays_the_same_games(gpu, capsys):
    words = ("screen", BLUNDERING, "LMR_BASE=0", "--games", 100, "--nodes", 300)
    assert run(capsys, *words, "--backend", "gpu") == run(capsys, *words)


def test_games_on_a_clock(capsys):
    output = run(capsys, "screen", "TIME_MOVES_AHEAD=40", "--clock", "0.1+0.001", "--games", 4)
    assert "in 4 games" in output


def test_spsa_keeps_its_state_resumes_and_writes_the_table(tmp_path, capsys):
    state, table = tmp_path / "state.json", shutil.copy(TABLE, tmp_path)
    run(capsys, "spsa", state, "--games", 20, "--only", "lmr_*", "--rate", 0.5)
    assert "--resume" in run(capsys, "spsa", state, status=1)
    assert "--nodes 60" in run(capsys, "spsa", state, "--resume", "--nodes", 70, status=1)
    state.write_text(json.dumps(json.loads(state.read_text()) | {"pairs": 15}))
    assert run(capsys, "spsa", state, "--resume", "--write", table).startswith("30 of 30 games")
    saved = json.loads(state.read_text())
    assert saved["begun"] == 15 and all(name.startswith("LMR_") for name in saved["values"])
    written = (tmp_path / TABLE.name).read_text()
    assert f"X(LMR_BASE,{round(saved['values']['LMR_BASE'])}," in written.replace(" ", "")
    write_defaults(tmp_path / TABLE.name, default_values(read_parameters(ENGINE)))
    assert (tmp_path / TABLE.name).read_text() == TABLE.read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sprt", "NOTHING=1"], "no parameter 'NOTHING'"),
        (["sprt", "LMP_BASE=0"], "LMP_BASE needs a whole number from 1"),
        (["sprt", "LMP_BASE"], "LMP_BASE needs a whole number"),
        (["sprt", "LMP_BASE=2", "--bounds", 5, 0], "lower Elo first"),
        (["sprt", "LMP_BASE=2", "--network", "absent"], "status 1"),
        (["screen", "LMP_BASE=2", "LMP_BASE=3"], "only one change may name LMP_BASE"),
        (["spsa", TABLE, "--resume"], "not the state of an SPSA run"),
    ],
)
def test_bad_input_is_named(capsys, words, message):
    assert message in run(capsys, *words, status=1)


def test_the_engine_refuses_a_value_out_of_range():
    command = [ENGINE, "play-schedule", "--backend", "cpu"]
    ended = subprocess.run(command, input="0 0\n", capture_output=True, text=True, check=False)
    assert ended.returncode == 1 and "FIRST_ITERATION_NODES needs a number" in ended.stderr
