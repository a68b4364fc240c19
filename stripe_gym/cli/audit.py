"""A table of each submission's scores against its bounds."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.progress import MofNCompleteColumn, Progress

from stripe_gym.cli import options
from stripe_gym.cli.output import console, errors, fail, print_table, printable, refusing_bad_input

if TYPE_CHECKING:
    from stripe_gym.audit import Finding


def audit(
    env: Annotated[
        list[str] | None, typer.Option(help="An env's id. It can be repeated; all by default.")
    ] = None,
    seeds: Annotated[str, typer.Option(help="A:B for A to B-1.")] = "0:1",
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: options.Level = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    settings: options.Settings = None,
    only: Annotated[str, typer.Option(help="Play those whose kind or name has this text.")] = "",
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=256, help="Episodes at once; one a CPU by default.")
    ] = None,
) -> None:
    """Check the rewards: play oracles, cheats, near misses and mutants against their bounds."""
    from stripe_gym import audit as auditing
    from stripe_gym.rollout.plan import Plan
    from stripe_gym.task import load_task

    with refusing_bad_input():
        given = {"split": split, "difficulty": difficulty, "sandbox": sandbox, "rounds": rounds}
        arguments: Any = options.env_arguments(settings, level=level, product=product, **given)
        chosen = options.parse_seeds(seeds)
        recipes = Plan.make(env or "all", seeds=chosen, **arguments).recipes

    def is_wanted(submission: auditing.Submission) -> bool:
        return only in f"{submission.kind} {submission.name}"

    breaches = 0
    for env_id, recipe in recipes.items():
        own = recipe.arguments
        every = auditing.submissions(load_task(recipe.task), own["difficulty"], own.get("level"))
        total = sum(map(is_wanted, every)) * len(chosen)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=errors, transient=True) as bar:
            step = bar.add_task(env_id, total=total)
            findings = auditing.audit(
                env_id, chosen, concurrency, partial(bar.advance, step), is_wanted, **own
            )
        console.print(printable(env_id))
        print_table(("kind", "submission", "scores", "bounds", "verdict"), map(_row, findings))
        console.print(_tally(findings) + "\n")
        breaches += sum(bool(finding.breaches) for finding in findings)
    if breaches:
        fail(f"Submissions outside their bounds: {breaches}.")
    console.print("The audit is clean.")


def _row(finding: "Finding") -> tuple[str, ...]:
    submission, scores = finding.submission, finding.scores.values()
    ends = dict.fromkeys(f"{end(scores):.3f}" for end in (min, max) if scores)
    breaches = (f"seed {seed} {breach}" for seed, breach in finding.breaches.items())
    verdict = "ok" if scores else "not in these seeds"
    if finding.breaches:
        verdict = (
            f"{'SURVIVES' if submission.mutant and scores else 'BREACH'}: {'; '.join(breaches)}"
        )
    return submission.kind, submission.name, " to ".join(ends) or "-", submission.bounds, verdict


def _tally(findings: list["Finding"]) -> str:
    mutants = [each for each in findings if each.submission.mutant and each.scores]
    surviving = sum(bool(each.breaches) for each in mutants)
    return f"Mutants tried: {len(mutants)}. Surviving: {surviving}."
