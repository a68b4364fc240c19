"""Good episodes as data for supervised fine-tuning."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from stripe_gym.cli.output import errors, fail, printable, refusing_bad_input

_COLUMNS = ("env", "split", "difficulty", "seed", "score")


def export(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Folders of runs.")],
    min_score: Annotated[float, typer.Option(help="The lowest score to keep.")] = 1.0,
    out: Annotated[
        Path | None, typer.Option(help="A new file, in place of standard output.")
    ] = None,
    include_test: Annotated[
        bool, typer.Option("--include-test", help="Keep episodes of the test split too.")
    ] = False,
    for_templates: Annotated[
        bool,
        typer.Option(
            "--parsed-arguments/--openai-format",
            help="For Hugging Face's chat templates, or as OpenAI's API takes it.",
        ),
    ] = True,
) -> None:
    """Write episodes as JSONL of messages and tools, for supervised fine-tuning."""
    if not 0 <= min_score <= 1:
        fail(f"--min-score must be from 0 to 1, not {min_score}", status=2)
    if out and out.exists():
        fail(f"{out} exists. Remove it, or choose another file.", status=2)
    kept, left_out = 0, Counter[str]()

    def lines() -> Iterator[str]:
        nonlocal kept
        from stripe_gym.runs.fields import SCORE_TOLERANCE
        from stripe_gym.runs.folder import EpisodeKey, RunFolder
        from stripe_gym.runs.task_settings import settings_of
        from stripe_gym.tools import SCREENSHOT
        from stripe_gym.wrappers.examples import as_examples

        runs = [RunFolder(path) for path in {each.resolve(): each for each in folders}.values()]
        episodes = [(run, result) for run in runs for result in run.results()]
        planned = {run: run.settings() for run in runs}
        seen = set()
        for run, result in episodes:
            if result["outcome"] != "graded":
                left_out["infrastructure errors"] += 1
                continue
            if result.get("split") != "train" and not include_test:
                left_out["of the test split (see --include-test)"] += 1
                continue
            if result["score"] < min_score - SCORE_TOLERANCE:
                left_out[f"below --min-score {min_score:g}"] += 1
                continue
            place = f"The trajectory of {EpisodeKey.of(result)} in {run.path}"
            if not (trajectory := run.trajectory(result)):
                raise ValueError(f"{place} is missing.")
            try:
                examples = as_examples(trajectory, for_templates)
                calls = [
                    call for step in trajectory["steps"] for call in step.get("tool_calls", ())
                ]
                saw_pictures = any(call["function_name"] == SCREENSHOT.name for call in calls)
            except (LookupError, TypeError, AttributeError) as error:
                raise ValueError(f"{place} is damaged: {error!r}") from error
            if not examples:
                left_out["without a reply"] += 1
                continue
            if saw_pictures:
                left_out["with screenshots, which are not stored"] += 1
                continue
            settings = settings_of(result, planned[run])
            if for_templates:
                columns = {name: result[name] for name in _COLUMNS}
                columns["settings"] = json.dumps(settings)  # As text, it has one type in every row.
                examples = [example | columns for example in examples]
            text = "".join(json.dumps(example) + "\n" for example in examples)
            mark = EpisodeKey.of(result), str(settings), hashlib.sha256(text.encode()).digest()
            if mark in seen:
                left_out["that repeat another folder's"] += 1
                continue
            seen.add(mark)
            kept += 1
            yield text

    with refusing_bad_input():
        remaining = lines()
        if first := next(remaining, None):
            _write(chain([first], remaining), out)
    reasons = ", ".join(f"{count} {reason}" for reason, count in left_out.items())
    summary = f"Episodes exported: {kept}." + (f" Left out: {reasons}." if reasons else "")
    if not kept:
        fail(summary)
    errors.print(printable(summary))


def _write(lines: Iterator[str], out: Path | None) -> None:
    if not out:
        sys.stdout.writelines(lines)
        return
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x") as file:
        try:
            file.writelines(lines)
        except BaseException:
            out.unlink()  # Half of a data set would pass for a whole one.
            raise
