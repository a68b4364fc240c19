"""An episode's production system, as the agent's tools reach it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from stripe_gym.envs.products.installation import EVENT_TYPES, Installation, event_types
from stripe_gym.envs.products.live import support
from stripe_gym.envs.products.live.system import Live, session
from stripe_gym.errors import ToolError
from stripe_gym.sandbox import LIMITS, Sandbox
from stripe_gym.sandbox.sandbox import EXTRACT
from stripe_gym.simulator import Account
from stripe_gym.snapshot import pack
from stripe_gym.staging import add_app_endpoint
from stripe_gym.tools.terminal import shown

_SECONDS_PER_COMMAND = 5  # So few that an episode's repairs end on the evening that they began.


def staging_account(installation: Installation, live: Live) -> Account:
    account = live.account.copy(installation.instance.key("staging"))
    types = event_types(installation.start[EVENT_TYPES])
    add_app_endpoint(account, installation.webhook_secret, types)
    return account


@contextmanager
def damage_refused() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"This snapshot's production system is damaged: {error!r}") from error


def stored_live(stored: Mapping[str, bytes]) -> Live:
    with damage_refused():
        live = Live.from_parts(stored)
        live.books  # noqa: B018
    return live


class ProductInProduction:
    def __init__(self, installation: Installation, live: Live) -> None:
        self.installation, self.live = installation, live

    @property
    def score_so_far(self) -> float:
        return 0.0

    def stage(self, sandbox: Sandbox) -> Account:
        """If the agent has filled the disk, it is left without the files."""
        sandbox.replace_folder("var", self.live.var)
        sandbox.run([*EXTRACT, "--touch"], pack(support.files(self.live.books)))
        return staging_account(self.installation, self.live)

    def run(self, workspace: bytes, command: str, timeout: float | None) -> str:
        seconds = timeout or LIMITS.default_seconds
        with session(self.installation, self.live, workspace) as running:
            if problem := running.install():
                raise ToolError(f"Nothing was run, since {problem}")
            running.g.wait(_SECONDS_PER_COMMAND)
            running.g.trial.run("export PRODUCTION=1")
            done = running.g.trial.shell(command, seconds)
            self.live = running.save()
        return shown(done, seconds)

    def deploy(self, workspace: bytes) -> str:
        raise ToolError("Your work is deployed when you submit it.")

    def stored(self) -> Mapping[str, bytes]:
        return self.live.parts
