"""Small steps for scripted solutions and cheats. What they print is the same on every run."""

from collections.abc import Mapping

from stripe_gym.grading.trial import PORT
from stripe_gym.task import Action, Play, call

SERVER_LOG = "/tmp/server.log"

_PID = "/tmp/server.pid"
_LISTENS = f"(: </dev/tcp/localhost/{PORT}) 2>/dev/null"


def bash(command: str) -> Action:
    return call("bash", command=command)


def write_files(files: Mapping[str, str]) -> Play:
    """Use it with `yield from`."""
    for path, content in files.items():
        yield call("write_file", path=path, content=content)


def start_server(command: str) -> Action:
    """Starts one program in the background, in place of the last one that this started."""
    return bash(
        f"kill $(cat {_PID} 2>/dev/null) 2>/dev/null &&\n"
        f"  while {_LISTENS}; do sleep 0.05; done\n"
        f"{command} &>{SERVER_LOG} & echo $! >{_PID}\n"
        f"until {_LISTENS} || ! kill -0 $! 2>/dev/null; do sleep 0.05; done\n"
        f"{_LISTENS} && echo 'The server is up.' || tail {SERVER_LOG}"
    )
