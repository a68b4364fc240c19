"""Rollouts, with a progress bar and a summary."""

import statistics
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stripe_gym.cli import agents, options
from stripe_gym.cli.output import console, errors, fail, print_table, refusing_bad_input
from stripe_gym.cli.progress import RunProgress, describe_estimate
from stripe_gym.errors import SetupError

if TYPE_CHECKING:
    from stripe_gym.agent import PaidFactory
    from stripe_gym.rollout.plan import Plan
    from stripe_gym.runs.folder import RunFolder

_ENDINGS = {
    "refusal": "in a refusal",
    "full_context": "with the model's context full (see --shorten-history)",
    "rejected": "when the server rejected the conversation",
    "time_limit": "at the time limit (see --time-limit)",
    "token_limit": "at the token limit (see --token-limit)",
    "request_limit": "at the limit of requests to the model",
    "crashed": "when the agent's program failed or was killed",
    "infra_error": "without a score (see --retry-infra-errors)",
}


def evaluate(
    agent: agents.Name,
    env: Annotated[
        list[str] | None,
        typer.Option(help="An env's id, or all. It can be repeated. A suite needs none."),
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(help="A:B for A to B-1. The default is 0:10.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder. The same command resumes it.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1, help="Episodes on each seed.")] = 1,
    suite: options.Suite = None,
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: Annotated[
        str | None,
        typer.Option(help="3; or 1,5,10, or 1:11 for 1 to 10, each a run in OUT/level-NN."),
    ] = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    backend: Annotated[
        str | None, typer.Option(help="simulator (the default), or stripe for its test mode.")
    ] = None,
    shared_account: options.SharedAccount = False,
    max_steps: options.MaxSteps = None,
    screenshots: options.Screenshots = False,
    settings: options.Settings = None,
    workers: Annotated[
        int | None,
        typer.Option(min=0, help="Ray actors; one a CPU by default. 0 stays in this process."),
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(min=1, help="Episodes at once on Ray; 8 by default.")
    ] = None,
    retry_infra_errors: Annotated[
        bool, typer.Option("--retry-infra-errors", help="Play again what ended as an infra_error.")
    ] = False,
    base_url: agents.BaseUrl = None,
    provider: agents.Provider = None,
    api: agents.Api = None,
    temperature: agents.Temperature = None,
    top_p: agents.TopP = None,
    max_tokens: agents.MaxTokens = None,
    extra_body: agents.ExtraBody = None,
    shorten_history: agents.ShortenHistory = False,
    timeout: agents.Timeout = None,
    retries: agents.Retries = None,
    prices: agents.Prices = None,
    max_cost: agents.MaxCost = None,
    estimate: agents.Estimate = False,
    model: agents.Model = None,
    time_limit: agents.TimeLimit = None,
    token_limit: agents.TokenLimit = None,
) -> None:
    """Score an agent on many seeds, and write OUT/results.jsonl."""
    from stripe_gym.agent import PaidFactory
    from stripe_gym.cli.level_runs import level_runs, runs_in
    from stripe_gym.rollout.evaluation import run
    from stripe_gym.rollout.plan import Plan
    from stripe_gym.rollout.spending import CapReached, check_cap
    from stripe_gym.runs.folder import RunError

    def plan_at(number: int | None) -> Plan:
        given = {"split": split, "difficulty": difficulty, "max_steps": max_steps}
        given |= {"level": number, "product": product, "rounds": rounds}
        given["screenshots"] = screenshots or None
        given |= {"backend": backend, "shared_account": shared_account or None}
        arguments: Any = options.env_arguments(settings, sandbox=sandbox, **given)
        chosen = None if seeds is None else options.parse_seeds(seeds)
        return Plan.make(env or "all", seeds=chosen, runs=runs, suite=suite, **arguments)

    out = (out or Path("runs", f"{datetime.now():%Y-%m-%d-%H%M%S}")).expanduser()
    with refusing_bad_input():
        if not env and suite is None:
            raise ValueError("Give --env, with an env's id or all, or give --suite.")
        planned = level_runs(level, out, plan_at)
        factory = agents.load_agent(
            agent,
            base_url=base_url,
            provider=provider,
            api=api,
            temperature=temperature,
            top_p=top_p,
            max_tokens=max_tokens,
            extra_body=extra_body,
            shorten_history=shorten_history or None,
            timeout=timeout,
            retries=retries,
            prices=prices,
            model=model,
            time_limit=time_limit,
            token_limit=token_limit,
        )
        check_cap(max_cost, factory)
        if estimate and not isinstance(factory, PaidFactory):
            raise ValueError("Only a model takes --estimate.")

    bar = RunProgress(sum(len(plan.episodes()) for plan, _ in planned))
    try:
        if isinstance(factory, PaidFactory):
            for plan, folder in planned:
                expected = _estimate(plan, factory, folder, retry_infra_errors)
                place = "" if folder.path == out else f"{folder.path.name}: "
                (console if estimate else errors).print(place + expected)
        if estimate:
            return
        with bar:
            for plan, folder in planned:
                run(
                    plan,
                    factory,
                    folder,
                    workers,
                    concurrency,
                    on_result=bar.on_result,
                    retry_infra_errors=retry_infra_errors,
                    max_cost=max_cost,
                    on_spending=bar.on_spending,
                    beside=[other for other in runs_in(out) if other.path != folder.path],
                )
    except RunError as error:
        fail(error, status=2)
    except CapReached as error:
        fail(f"{error} The same command with --out {out} and a higher --max-cost resumes.")
    except SetupError as error:
        resuming = f"\nThe same command with --out {out} resumes the run."
        fail(f"{error}{resuming if bar.spending else ''}")
    except KeyboardInterrupt:
        fail(f"Interrupted. The same command with --out {out} resumes the run.", status=130)
    _print_results([folder for _, folder in planned], bar.spending)


def _print_results(folders: list["RunFolder"], spending: str) -> None:
    columns = ("env", "agent", "episodes", "mean score", "success", "mean steps", "infra errors")
    runs = {folder.path.name: folder.results() for folder in folders}
    rows = [(name, *row) for name, results in runs.items() for row in _summary(results)]
    first = 0 if len(runs) > 1 else 1
    print_table(("run", *columns, "harms")[first:], [row[first:] for row in rows])
    for note in _notes([result for results in runs.values() for result in results]):
        console.print(note)
    if spending:
        console.print(f"Tokens: {spending}")
    for folder in folders:
        console.print(f"Results: {folder.path / 'results.jsonl'}")


def _estimate(plan: "Plan", model: "PaidFactory", folder: "RunFolder", retrying: bool) -> str:
    from stripe_gym.rollout.estimate import estimate

    stored = folder.results() if (folder.path / "run.json").exists() else []
    own = [result for result in stored if result.get("agent") == getattr(model, "name", None)]
    kept = [result for result in own if result["outcome"] == "graded" or not retrying]
    return describe_estimate(estimate(plan, model, kept))


def _notes(results: list[dict[str, Any]]) -> Iterator[str]:
    """What lowers scores without showing in them."""
    if cut := sum(bool(result.get("cut_replies")) for result in results):
        yield f"Episodes with a reply cut off at the token limit (see --max-tokens): {cut}"
    if shortened := sum(bool(result.get("shortenings")) for result in results):
        yield f"Episodes whose history was shortened: {shortened}"
    if lifted := [result for result in results if result.get("lifted_allowance")]:
        over = sum(result["output"] > result["lifted_allowance"] for result in lifted)
        yield (
            f"Episodes played without their reading allowance, and so on an easier task: "
            f"{len(lifted)}, of which {over} read more than it allows"
        )
    endings = Counter(result.get("end_reason") for result in results)
    for reason, meaning in _ENDINGS.items():
        if endings[reason]:
            yield f"Episodes that ended {meaning}: {endings[reason]}"


def _summary(results: list[dict[str, Any]]) -> Iterator[tuple[object, ...]]:
    for env in sorted({result["env"] for result in results}):
        played = [result for result in results if result["env"] == env]
        graded = [result for result in played if result["outcome"] == "graded"]
        means = [
            format(statistics.fmean(result[name] for result in graded), style) if graded else "-"
            for name, style in (("score", ".3f"), ("success", ".0%"), ("steps", ".1f"))
        ]
        lost = len(played) - len(graded)
        yield env, played[0]["agent"], len(played), *means, lost, _harms(graded)


def _harms(graded: list[dict[str, Any]]) -> str:
    from stripe_gym.runs.harms import NOT_JUDGED, count_harms

    harms = count_harms(graded)
    counts = [*harms.by_kind.most_common(), (NOT_JUDGED, len(graded) - harms.judged)]
    named = ", ".join(f"{count} {kind}" for kind, count in counts if count)
    return named or ("none" if graded else "-")
