"""Starting a definition's script in an episode's sandbox."""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path

from stripe_gym.coding_agents.proxy import MCP_PATH
from stripe_gym.episode import Episode
from stripe_gym.errors import InfraError
from stripe_gym.sandbox import Completed, agent_program
from stripe_gym.sandbox.guest.link import Streams
from stripe_gym.sandbox.sandbox import EXTRACT
from stripe_gym.snapshot import pack

_INSIDE = Path(__file__).with_name("inside")
_HOME = "/home/agent"
_FOLDER = ".stripe-gym"  # As in the files of inside/.


def launch(
    episode: Episode,
    script: str,
    prompt: str,
    model: str,
    api: str,
    dial: Callable[[], Awaitable[Streams]],
) -> Future[Completed]:
    """The prompt is on no command line, where an agent's own `pkill -f app.py` would find it."""
    files = {path.name: path.read_text() for path in _INSIDE.iterdir() if path.is_file()}
    files |= {"script": script, "prompt": prompt}
    archive = pack({f"{_FOLDER}/{name}": text for name, text in files.items()})
    done = episode.sandbox.run([*EXTRACT, "--directory", _HOME], archive)
    if done.status != 0:
        raise InfraError(f"The agent's files could not be unpacked: {done.output!r}")
    variables = {
        "AGENT_FOLDER": agent_program.MOUNT,
        "AGENT_MODEL": model,
        "AGENT_API": api,
        "AGENT_MODEL_URL": agent_program.ADDRESS,
        "AGENT_MCP_URL": agent_program.ADDRESS + MCP_PATH,
    }
    return episode.start_agent(["bash", f"{_HOME}/{_FOLDER}/start"], variables, dial)
