"""`glissade insights`, beside what `glissade analyse` says of the same games."""

import json

import pytest

from analysis_samples import has_cache, json_lines
from browser import MARKUP, drive, needs_chromium
from uci_client import run_program

FLAGS = ["--backend", "cpu", "--threads", "1", "--depth", "4", "--openings", ""]


def game(white, black, moves, result, **tags):
    tags = {"White": white, "Black": black, "Result": result, **tags}
    return (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"
    )


CLOCKED = (
    "1. e4 {[%clk 0:03:00]} e5 {[%clk 0:02:59.5]} 2. Qh5 {[%clk 0:02:58]} Nc6 {[%clk 0:00:09]} "
    "3. Bc4 {[%clk 0:02:50]} Nf6 {[%clk 0:00:03]} 4. Qxf7#"
)
GAMES = (
    game("Other", "Doe, Jo", CLOCKED, "1-0", Date="2024.03.09", TimeControl="180+2", Opening=MARKUP)
    + game("Other", "Else", "1. d4 d5", "1/2-1/2")
    + game(
        MARKUP,
        "jo DOE",
        "1. e4 e5 2. Nc3 a6 3. Qh5 Nc6 4. Bc4 Nf6 5. Qxf7#",
        "1-0",
        Opening=MARKUP,
        TimeControl="40/7200:1800",
    )
    + game(
        "JoDoe99",
        "Other",
        "1. e4 e5 2. Nf3 Qg5 3. Nxg5 h6",
        "1/2-1/2",
        Date="2023.??.??",
        Opening="Vienna Game: Odd",
    )
)
PLAYERS = ["--player", "Jo Doe", "--player", "jodoe99"]


def insights(*arguments, status=0, games=GAMES):
    result = run_program("insights", "-", *FLAGS, *arguments, stdin=games)
    assert result.returncode == status, result.stderr
    return result


@pytest.fixture(scope="module")
def figures():
    return json.loads(insights(*PLAYERS, "--json").stdout)


def games_by(figures, grouping):
    return {group["name"]: [game for game, _ in group["places"]] for group in figures[grouping]}


def test_games_fall_into_their_groups(figures):
    assert [entry["game"] for entry in figures["gameList"]] == [1, 3, 4]
    assert games_by(figures, "colour") == {"white": [4], "black": [1, 3]}
    assert games_by(figures, "timeControl") == {"blitz": [1], "classical": [3], "unknown": [4]}
    assert games_by(figures, "month") == {"2023-??": [4], "2024-03": [1], "unknown": [3]}
    assert games_by(figures, "opening") == {MARKUP: [1, 3], "Vienna": [4]}
    assert [
        (group["name"], group["moves"], group["blunders"]) for group in figures["timeLeft"]
    ] == [
        ("under 10 s", 1, 1),
        ("1 to 5 min", 2, 0),
    ]
    assert [figures[key] for key in ("games", "wins", "draws", "losses", "score")] == [
        3,
        0,
        1,
        2,
        16.7,
    ]


def test_errors_are_those_of_analyse(figures):
    sides = {1: 1, 3: 1, 4: 0}
    own = [
        line
        for line in json_lines(GAMES, limit=("--depth", 4))
        if "played" in line and line["ply"] % 2 == sides.get(line["game"])
    ]
    for key, name in [
        ("blunders", "blunder"),
        ("mistakes", "mistake"),
        ("inaccuracies", "inaccuracy"),
    ]:
        assert figures[key] == sum(line.get("judgement") == name for line in own)
        assert figures[key] == sum(group[key] for group in figures["phase"])
    assert figures["moves"] == len(own)


def test_a_won_position_that_was_not_converted_is_listed(figures):
    assert figures["unconverted"] == {"games": 1, "of": 1, "places": [[4, 6]]}
    assert figures["saved"] == {"games": 0, "of": 2, "places": []}


def test_the_same_mistake_in_near_positions_is_one_group():
    # A missed mate has one better move, whereas the defences to one vary with the search.
    games = "".join(
        game("Jo Doe", "Other", moves, "0-1")
        for moves in [
            "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. d3",
            "1. e4 e5 2. Nc3 a6 3. Qh5 Nc6 4. Bc4 Nf6 5. d3",
        ]
    )
    repeats = json.loads(insights(*PLAYERS[:2], "--json", games=games).stdout)["repeats"]
    [repeat] = [group for group in repeats if group["boards"][0]["playedSan"] == "d3"]
    assert sorted(repeat["places"]) == [[1, 6], [2, 8]]
    assert [(board["playedSan"], board["distance"]) for board in repeat["boards"]] == [
        ("d3", 0),
        ("d3", 8),
    ]


def test_an_opening_counts_the_games_with_an_error(figures):
    assert figures["opening"][0]["firstErrors"]["games"] == 2


def test_an_unknown_player_gets_the_nearest_names_and_no_file(tmp_path):
    said = insights("--player", "Doe", "-o", tmp_path / "page.html", status=1).stderr
    assert "the nearest names are 'Doe, Jo', 'jo DOE', 'JoDoe99'" in said
    assert list(tmp_path.iterdir()) == []


def test_games_under_an_initial_are_pointed_out():
    names = ["Berg, Anna", "Berg,A", "Berg, Bo", "Berg, Alma", "B, A"]
    games = "".join(f'[White "{name}"]\n\n1. e4 *\n\n' for name in names)
    for player, others in [("anna berg", "'Berg,A'"), ("A. Berg", "'Berg, Anna', 'Berg, Alma'")]:
        result = run_program("insights", "-", "--player", player, "--nodes", 1, stdin=games)
        assert f"the games of {others} are left out" in result.stderr


def test_an_output_is_replaced_only_when_asked(tmp_path):
    page = tmp_path / "page.json"
    page.write_text("mine")
    assert "--overwrite" in insights(*PLAYERS, "-o", page, status=1).stderr
    assert page.read_text() == "mine"
    insights(*PLAYERS, "-o", page, "--overwrite")
    assert json.loads(page.read_text())["games"] == 3


def test_with_a_cache_only_new_games_are_searched(tmp_path):
    if not has_cache():
        pytest.skip("this build has no SQLite")
    first, again = (insights(*PLAYERS, "--cache", tmp_path / "cache") for _ in range(2))
    assert ", 0 nodes" in again.stderr and again.stdout == first.stdout


@needs_chromium
def test_each_figure_of_the_page_leads_to_its_games(tmp_path):
    insights(*PLAYERS, "-o", tmp_path / "page.html")
    seen = drive(
        tmp_path / "page.html",
        """seen.text = one("#insights").textContent;
        const follow = (node) =>
          (node.click(), [one("#chosen").textContent, all("#list button").length]);
        seen.rows = all("button.row").map((row) => [...follow(row), +row.children[1].textContent]);
        follow(all(".boards button")[1]);
        seen.verdict = one("#verdict").textContent;
        seen.shown = [one("main").hidden, one("#insights").hidden];""",
    )
    assert MARKUP in seen["text"] and ["Colour: black", 2, 2] in seen["rows"]
    assert all(listed == counted for _, listed, counted in seen["rows"])
    assert "Nf6?? blunder" in seen["verdict"] and seen["shown"] == [False, True]
