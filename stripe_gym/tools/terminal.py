"""The shell and the file tools. All of them act inside the sandbox."""

from stripe_gym.errors import ToolError
from stripe_gym.sandbox import Completed, Sandbox
from stripe_gym.text import MAX_CHARACTERS, NOTE_ROOM, as_text, clip, lines_from

MAX_FILE_BYTES = 4 << 20
MAX_READ_CHARACTERS = 16_000  # Each of a task's own files fits.
_SEE_THE_REST = "to see them, send the output to a file and use read_file or grep"


def bash(sandbox: Sandbox, command: str, timeout: float | None = None) -> str:
    seconds = timeout or sandbox.limits.default_seconds
    return shown(sandbox.shell(command, seconds), seconds)


def shown(done: Completed, seconds: float) -> str:
    output = clip(as_text(done.output), MAX_CHARACTERS - NOTE_ROOM, done.cut_bytes, _SEE_THE_REST)
    lines = [output.removesuffix("\n")] if output else []
    if done.status is None:
        lines.append(f"[killed after {seconds:g} s; end a command with & to keep it running]")
    elif done.status:
        lines.append(f"[exit status {done.status}]")
    lines += [f"[{notice}]" for notice in done.notices]
    return "\n".join(lines) or "(no output)"


def read_file(sandbox: Sandbox, path: str, start_line: int = 1, end_line: int | None = None) -> str:
    lines = _read(sandbox, path).splitlines(keepends=True)
    wanted = [as_text(line) for line in lines[: end_line and int(end_line)]]
    if int(start_line) > len(wanted):
        return f"(nothing there: the file has {len(lines)} lines)"
    return lines_from(wanted, int(start_line), MAX_READ_CHARACTERS, "read_file")


def write_file(sandbox: Sandbox, path: str, content: str) -> str:
    _write(sandbox, path, content.encode())
    return f"Wrote {path}"


def edit_file(sandbox: Sandbox, path: str, old: str, new: str) -> str:
    content = _read(sandbox, path)
    if b"\r\n" in content and "\r" not in old + new and old.encode() not in content:
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if (count := content.count(old.encode())) != 1:
        mend = "Include more of the text around it." if count else "Copy it exactly from the file."
        raise ToolError(f"`old` occurs {count} times in {path}, and must occur once. {mend}")
    _write(sandbox, path, content.replace(old.encode(), new.encode()))
    return f"Edited {path}"


def _read(sandbox: Sandbox, path: str) -> bytes:
    argv = ["head", "--bytes", str(MAX_FILE_BYTES + 1), "--", path]
    content = _succeeded(sandbox.run(argv, output_bytes=2 * MAX_FILE_BYTES), f"read {path}")
    if len(content) > MAX_FILE_BYTES:
        raise ToolError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB. Use bash.")
    # A log has NULs too, if it was emptied while a server wrote to it.
    if b"\0" in content and as_text(content).encode() != content:
        raise ToolError(f"{path} is a binary file of {len(content)} bytes. Use bash.")
    return content


def _write(sandbox: Sandbox, path: str, content: bytes) -> None:
    _succeeded(sandbox.run(["bash", "/opt/shell/write", path], content), f"write {path}")


def _succeeded(done: Completed, attempt: str) -> bytes:
    if done.status != 0:
        reason = as_text(done.output).strip().rpartition(": ")[2] or "it was killed"
        raise ToolError(f"Cannot {attempt}: {reason}")
    return done.output
