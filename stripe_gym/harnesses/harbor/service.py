"""The program of a task's second container, which holds the episode.

The agent reaches its sockets and nothing else. Harbor sends it SIGUSR1 once the agent has stopped,
waits for its lock, and copies its run folder to the verifier.
"""

import fcntl
import json
import signal
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

from stripe_gym.errors import InfraError, SetupError
from stripe_gym.harnesses.harbor.oracle import Oracle, digest
from stripe_gym.mcp import server
from stripe_gym.mcp.run_recorder import AGENT_SETTINGS, RunRecorder
from stripe_gym.mcp.served_episode import ServedEpisode
from stripe_gym.rollout.plan import Plan
from stripe_gym.runs.folder import Json, RunFolder

_AGENT = "harbor"


@dataclass(frozen=True)
class Order:
    """What a task asks of the service."""

    env: str
    seed: int
    arguments: Json
    text_digest: str
    grader_revision: int
    key_digest: str


class _Episode(ServedEpisode):
    server_failed = False

    def finish(self) -> None:
        """Calls that still wait are dropped: they would be work done after the agent's time."""
        self._left = True
        super().leave()

    def leave(self) -> None:
        """No client can leave, so this is the server's thread ending."""
        self.server_failed = True
        self.finish()


def serve(order: Order, sockets: Path, run: Path) -> None:
    """Returns once the episode is recorded and the agent has stopped."""
    plan = Plan.make(order.env, seeds=[order.seed], **order.arguments)
    recorder = RunRecorder(RunFolder(run), plan, _AGENT)
    with Oracle(plan.recipes[order.env].make(), order.key_digest) as env:
        episode = _Episode(env, order.seed)
        # The agent has the task from its instruction, so one that makes no call is graded too.
        text, revision = episode.show_task().text, plan.about(order.env)["grader_revision"]
        if (digest(text), revision) != (order.text_digest, order.grader_revision):
            raise SetupError("The image has another version of this task. Write the tasks again.")
        signal.signal(signal.SIGUSR1, lambda *_: episode.finish())
        env.start(_listening(sockets / "oracle"))
        server.start(episode, _listening(sockets / "tools"))
        played = episode.play(_AGENT, AGENT_SETTINGS, None)
    if not played or episode.server_failed:
        raise InfraError("The server of the episode's tools failed.")
    recorder.add(played)
    episode.linger(None)


def _listening(path: Path) -> socket.socket:
    """It fails if the path exists, so a container that restarts gives no second episode."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    path.chmod(0o666)  # The agent may be any user.
    listener.listen()
    return listener


def main(order: str, sockets: str, run: str) -> None:
    with Path(f"{run}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        serve(Order(**json.loads(order)), Path(sockets), Path(run))
    while True:  # Harbor stops the container.
        signal.pause()


if __name__ == "__main__":
    main(*sys.argv[1:])
