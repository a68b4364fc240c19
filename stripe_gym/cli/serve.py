from typing import Annotated

import typer

from stripe_gym.cli.output import console, fail


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 12111,
    latency: Annotated[
        float, typer.Option(min=0, max=60, help="Seconds by which each API answer is late.")
    ] = 0,
    rate_limit: Annotated[
        int, typer.Option(min=0, help="Requests a second for each key, then 429. 0 is no limit.")
    ] = 0,
    clock_seconds: Annotated[
        float, typer.Option(min=0, max=3600, help="How long a test clock stays `advancing`.")
    ] = 0,
) -> None:
    """Serve the Stripe simulator alone, on 127.0.0.1. Each new sk_test_ key is a new account."""
    from stripe_gym.simulator import server
    from stripe_gym.simulator.stand_in import Conditions

    given = (latency, rate_limit, clock_seconds)
    conditions = Conditions(*given) if any(given) else None
    try:
        server.serve(
            port, lambda url: console.print(f"The Stripe simulator is at {url}"), conditions
        )
    except OSError as error:
        fail(error.strerror or error)
