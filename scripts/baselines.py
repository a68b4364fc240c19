"""Writes docs/baselines.md from the games in benchmarks/baselines/, and adds runs to those."""

import argparse
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Template

from stripe_gym.instance import DIFFICULTIES
from stripe_gym.report.estimates import estimate
from stripe_gym.report.pooling import describe, plain, read_runs
from stripe_gym.report.reading import Run, is_graded
from stripe_gym.runs.folder import Json, write_whole
from stripe_gym.runs.records import read_object
from stripe_gym.runs.task_settings import instance_of, settings_of

HERE = Path(__file__).parent
STORE, PAGE = "benchmarks/baselines", "docs/baselines.md"
LONGEST_METHOD = 120  # It stands in every row.
_OWN_COLUMNS = ("split", "difficulty", "level", "product")
_KEPT = ("env", *_OWN_COLUMNS, "seed", "score", "success", "steps", "grader_revision")


def add(root: Path, name: str, folders: Sequence[Path], method: str, details: str) -> str:
    """A game that is already stored is replaced, so a regraded run can be added again."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,39}", name):
        raise ValueError(f"A name is up to 40 small letters, digits, dots and dashes: {name!r}")
    path = root / STORE / f"{name}.json"
    agent = read_object(path) if path.exists() else {"method": "", "details": "", "games": []}
    for field, text in (("method", method), ("details", details)):
        agent[field] = " ".join(text.split()) or agent[field]
    if not 0 < len(agent["method"]) <= LONGEST_METHOD:
        raise ValueError(f"Say how {name} played with --method, in {LONGEST_METHOD} characters.")
    runs = read_runs(folders, [])
    _check(runs)
    played = [(run, result) for run in runs for result in run.results]
    new = [_game(run, result) for run, result in played if is_graded(result)]
    if not new:
        raise ValueError("These folders have no graded episode.")
    games = {game["id"]: game for game in (*agent["games"], *new)}
    lines = ",\n".join(sorted(map(json.dumps, games.values())))
    head = json.dumps({"format": 1, "method": agent["method"], "details": agent["details"]})
    write_whole(path, f'{head[:-1]}, "games": [\n{lines}\n]}}\n'.encode())
    return (
        f"Games of {name}: {len(games)}, of which new: {len(games) - len(agent['games'])}. "
        f"Infrastructure errors left out: {len(played) - len(new)}."
    )


def _check(runs: Sequence[Run]) -> None:
    agents = {
        describe([("agent", run.settings.get("agent")), *run.settings["agent_settings"].items()])
        for run in runs
    }
    if len(agents) > 1:
        raise ValueError(f"These folders hold several agents: {'; '.join(sorted(agents))}")
    for run in runs:
        ended, planned = run.progress()
        # Short episodes end first. A folder of `mcp` has no plan: it grows a game at a time.
        if ended < planned and run.settings["agent_settings"].get("protocol") != "mcp":
            raise ValueError(f"{run.folder.path} has {ended} of {planned} episodes. Finish it.")


def _game(run: Run, result: Json) -> Json:
    steps = (run.folder.trajectory(result) or {"steps": []})["steps"]
    calls = [step.get("tool_calls") for step in steps]
    arguments = run.settings["env_arguments"] | {"wrappers": run.settings["env_wrappers"] or None}
    changed = [(n, v) for n, v in arguments.items() if n not in _OWN_COLUMNS and v is not None]
    conditions = describe(sorted(changed))
    identity = [instance_of(result, run.settings), conditions, result["run"], calls]
    tokens = [result.get(name) for name in ("prompt_tokens", "completion_tokens")]
    known = settings_of(result, run.settings) | result
    game = {name: known.get(name) for name in _KEPT} | {
        "tokens": None if None in tokens else sum(tokens),
        "conditions": conditions or None,
        "id": hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12],
    }
    return {name: value for name, value in game.items() if value is not None}


def page(root: Path) -> str:
    agents = {path.stem: read_object(path) for path in sorted((root / STORE).glob("*.json"))}
    groups: dict[tuple[Any, ...], list[Json]] = defaultdict(list)
    for name, agent in agents.items():
        for game in agent["games"]:
            task = game["split"], game.get("level", DIFFICULTIES.index(game["difficulty"]))
            conditions = game.get("conditions", ""), game["grader_revision"]
            groups[game["env"], *task, *conditions, name].append(game)
    tables = defaultdict(list)
    for (env, *_, name), games in sorted(groups.items()):
        tables[_text(env)].append(map(_text, _row(name, agents[name]["method"], games)))
    details = {name: _text(agent["details"]) for name, agent in agents.items() if agent["details"]}
    template = Template((HERE / "baselines.md.jinja").read_text(), trim_blocks=True)
    return template.render(tables=tables, details=details).rstrip() + "\n"


def _row(name: str, method: str, games: list[Json]) -> list[str]:
    first, seeds = games[0], defaultdict(list)
    for game in games:
        seeds[game["seed"]].append(game["score"])
    mean, low, high = estimate([[fmean(scores) for scores in seeds.values()]])
    products = Counter(game["product"] for game in games if "product" in game)
    task = [
        first["split"],
        f"level {first['level']}" if "level" in first else first["difficulty"],
        first.get("conditions"),
    ]
    mix = ", ".join(f"{count} {product}" for product, count in sorted(products.items()))
    tokens = [game["tokens"] for game in games if "tokens" in game]
    return [
        ", ".join(filter(None, task)),
        name,
        method,
        f"{len(games)} ({mix})" if mix else str(len(games)),
        str(sum(game["success"] for game in games)),
        f"{mean:.2f}" + ("" if low is None else f" ({low:.2f} to {high:.2f})"),
        f"{fmean(game['steps'] for game in games):,.0f}",
        f"{fmean(tokens):,.0f}" if tokens else "-",
        str(first["grader_revision"]),
    ]


def _text(text: str) -> str:
    """Markdown that shows `text`, and cannot end a table's cell."""
    return re.sub(r"[\\|<>\[\]*_`&#~$]", r"\\\g<0>", plain(text))


def main(arguments: Sequence[str] | None = None, root: Path = HERE.parent) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    adding = parser.add_subparsers(dest="command").add_parser("add", help="Store runs' games.")
    adding.add_argument("name", help="The agent's name in the table.")
    adding.add_argument("folders", type=Path, nargs="+", help="Runs, or folders that hold runs.")
    adding.add_argument("--method", default="", help="How it played, for its rows.")
    adding.add_argument("--details", default="", help="What it takes to repeat the games.")
    given = parser.parse_args(arguments)
    try:
        if given.command:
            print(add(root, given.name, given.folders, given.method, given.details))
        write_whole(root / PAGE, page(root).encode())
    except ValueError as error:
        parser.exit(2, f"Error: {plain(str(error))}\n")
    print(f"Wrote {PAGE}")


if __name__ == "__main__":
    main()
