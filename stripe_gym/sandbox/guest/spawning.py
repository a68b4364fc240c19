"""Starting a program in a session of its own, with a pipe in, a pipe out and no other file."""

import asyncio
import contextlib
import os
import select
import signal

_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def start(argv: list[str], environment: dict[str, str], is_alone: bool) -> tuple[int, int, int]:
    """Returns the process, and our ends of its input and output."""
    input_reader, input_writer = os.pipe()
    output_reader, output_writer = os.pipe()
    # A spawn is quicker, but waits for the exec: for ever, if another program stops the child.
    launch = _spawn if is_alone else _fork
    try:
        pid = launch(argv, environment, [input_reader, output_writer, output_writer])
    except BaseException:
        os.close(input_writer)
        os.close(output_reader)
        raise
    finally:
        os.close(input_reader)
        os.close(output_writer)
    return pid, input_writer, output_reader


async def feed(pipe: int, data: bytes) -> None:
    """Writes and closes without waiting for the reader."""
    if len(data) > select.PIPE_BUF:
        file = os.fdopen(pipe, "wb", 0)
        transport, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, file)
        transport.write(data)
        transport.close()
        return
    os.set_blocking(pipe, False)  # Another process could have filled it, through /proc.
    with contextlib.suppress(OSError):
        os.write(pipe, data)
    os.close(pipe)


def _spawn(argv: list[str], environment: dict[str, str], stdio: list[int]) -> int:
    actions = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(stdio)]
    return os.posix_spawnp(
        argv[0], argv, environment, file_actions=actions, setsid=True, setsigdef=_IGNORED_BY_PYTHON
    )


def _fork(argv: list[str], environment: dict[str, str], stdio: list[int]) -> int:
    if pid := os.fork():
        return pid
    try:
        for number, pipe in enumerate(stdio):
            os.dup2(pipe, number)
        os.setsid()
        for ignored in _IGNORED_BY_PYTHON:
            signal.signal(ignored, signal.SIG_DFL)
        os.execvpe(argv[0], argv, environment)
    finally:
        os._exit(127)
