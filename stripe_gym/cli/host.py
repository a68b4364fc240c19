"""Serves many episodes at once, to trainers that speak OpenEnv's protocol."""

import asyncio
import os
import signal
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stripe_gym.cli import options
from stripe_gym.cli.output import console, refusing_bad_input

if TYPE_CHECKING:
    from stripe_gym.rollout.pool import EpisodePool


def host(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    address: Annotated[
        str, typer.Option(help="To listen on. Any but loopback needs STRIPE_GYM_TOKEN.")
    ] = "127.0.0.1",
    env: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Serve only this env, of all. It can be repeated."),
    ] = None,
    size: Annotated[int, typer.Option(help="The most episodes that are open at once.")] = 64,
    workers: Annotated[int | None, typer.Option(help="Ray actors; one a CPU by default.")] = None,
    idle_timeout: Annotated[
        int, typer.Option(min=1, max=10**6, help="Seconds until a silent client is gone.")
    ] = 900,
    step_rewards: Annotated[
        bool,
        typer.Option("--step-rewards", help="Pay as `env.step` does, not all on the last step."),
    ] = False,
    show_checks: Annotated[
        bool, typer.Option("--show-checks", help="Send all of `info`, which holds the answers.")
    ] = False,
    split: options.Split = None,
    difficulty: options.Difficulty = None,
    level: options.Level = None,
    product: options.Product = None,
    rounds: options.Rounds = None,
    sandbox: options.Sandbox = None,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
) -> None:
    """Serve many episodes at once, in OpenEnv's protocol.

    The split, the difficulty, the step budget and the settings are defaults for a client's reset.
    """
    from stripe_gym.episode_server.access import TOKEN_VARIABLE, Access
    from stripe_gym.episode_server.offer import Offer
    from stripe_gym.episode_server.server import serving
    from stripe_gym.episode_server.session import Sessions
    from stripe_gym.rollout.plan import Plan
    from stripe_gym.rollout.pool import EpisodePool

    with refusing_bad_input():
        access = Access(address, os.environ.get(TOKEN_VARIABLE) or None)
        given = {"split": split, "difficulty": difficulty, "max_steps": max_steps}
        given |= {"level": level, "product": product, "rounds": rounds}
        arguments: Any = options.env_arguments(settings, sandbox=sandbox, **given)
        offer = Offer(Plan.make(env or "all", **arguments).recipes, show_checks, step_rewards)
        listener = access.listen(port)
        pool = EpisodePool(size, workers=workers)
    with listener, pool:
        asyncio.run(_try_a_sandbox(pool, arguments.get("sandbox", "auto")))
        asyncio.run(_until_stopped(serving(Sessions(pool, offer), access, listener, idle_timeout)))


async def _try_a_sandbox(pool: "EpisodePool", sandbox: str) -> None:
    """A machine that cannot run one says so now, and no client waits for the cache to fill."""
    episode = await pool.open("StripeCheckoutGym-v0", 0, difficulty="easy", sandbox=sandbox)
    await episode.close()


async def _until_stopped(server: AbstractAsyncContextManager[str]) -> None:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with server as url:
        console.print(f"Episodes are served at {url}")
        await stopped.wait()
