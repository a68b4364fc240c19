import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts/baselines.py"))


@pytest.fixture
def add(tmp_path):
    def run(*arguments):
        SCRIPT["main"](["add", *map(str, arguments)], tmp_path)
        lines = (tmp_path / "docs/baselines.md").read_text().splitlines()
        return [line[2:-2].split(" | ") for line in lines if line.startswith("| test")]

    return run


def test_the_page_is_what_the_stored_games_give():
    assert (ROOT / "docs/baselines.md").read_text() == SCRIPT["page"](ROOT), "Run make baselines."


def test_games_in_a_folder_each_make_one_row_a_level(add, write_run, tmp_path):
    for seed, (level, score) in enumerate([(10, 1), (10, 0.5), (10, None), (2, 0)]):
        game = {"score": score, "level": level, "product": "shop"}
        write_run(f"games/{seed}", {"A-v0": {seed: [game]}}, "mcp", {"protocol": "mcp"})
    rows = add("big", tmp_path / "games", "--method", "Blind | <b>\nplay")
    method = r"Blind \| \<b\> play"
    assert [row[:5] for row in rows] == [
        ["test, level 2", "big", method, "1 (1 shop)", "0"],
        ["test, level 10", "big", method, "2 (2 shop)", "1"],
    ]
    assert rows[1][5:] == ["0.75 (0.00 to 1.00)", "5", "-", "1"]
    assert add("big", tmp_path / "games/0") == rows


def test_a_regraded_game_replaces_itself_and_other_budgets_stand_apart(add, write_run):
    used = {"prompt_tokens": 1000, "completion_tokens": 200}
    add("m", write_run("old", {"A-v0": {0: [{"score": 1} | used]}}, "m"), "--method", "Plays")
    add("m", write_run("new", {"A-v0": {0: [{"score": 0} | used]}}, "m", revision=2))
    rows = add("m", write_run("short", {"A-v0": {0: [1]}}, "m", max_steps=5))
    assert [(row[0], *row[3:]) for row in rows] == [
        ("test, hard", "1", "0", "0.00", "5", "1,200", "2"),
        (r"test, hard, max\_steps=5", "1", "1", "1.00", "5", "-", "1"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m one", "--method"),
        ("../m one --method x", "A name is"),
        ("m one two --method x", "several agents"),
        ("m part --method x", "3 of 4 episodes"),
        ("m lost --method x", "no graded episode"),
        ("m nowhere --method x", "holds no run"),
    ],
)
def test_bad_input_stores_nothing(add, write_run, tmp_path, monkeypatch, capsys, line, message):
    runs = {"one": {0: [1]}, "two": {0: [0]}, "part": {0: [1, 1], 1: [1]}, "lost": {0: [None]}}
    for name, seeds in runs.items():
        write_run(name, {"A-v0": seeds})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        add(*line.split())
    assert message in capsys.readouterr().err
    assert not (tmp_path / "benchmarks").exists()
