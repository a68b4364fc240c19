"""The system calls that a sandbox refuses, as a classic BPF program."""

import ctypes
import errno
import os
import socket
import struct

from . import processes

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_NUMBERS = {  # On x86_64 and on aarch64.
    "add_key": (248, 217),
    "bpf": (321, 280),
    "clone": (56, 220),
    "clone3": (435, 435),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "ioprio_set": (251, 30),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "msgget": (68, 186),
    "prlimit64": (302, 261),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setscheduler": (144, 119),
    "setpriority": (141, 140),
    "shmget": (29, 194),
    "socket": (41, 198),
    "unshare": (272, 97),
}
_ABSENT = (
    *("add_key", "keyctl", "request_key"),  # Key rings are shared with the host.
    *("memfd_create", "memfd_secret", "msgget", "shmget"),  # Memory that no limit would count.
    *("bpf", "io_uring_setup", "ioprio_set", "unshare"),
    "ptrace",  # A tracer could keep a command's end from process 1 for ever.
    "clone3",  # A filter cannot read its flags; libc falls back to clone.
)
# Other families, such as vsock, are not confined by a network namespace.
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_X32_CALLS = 0x40000000
_CLONE_NEWUSER = 0x10000000
_SECCOMP_MODE_FILTER = 2


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _fail(error: int) -> bytes:
    return _step(_RETURN, 0x00050000 | error)


_ALLOW = _step(_RETURN, 0x7FFF0000)


def _by_first_argument(test: int, values: tuple[int, ...], hit: bytes, miss: bytes) -> list[bytes]:
    tests = [_step(test, value, len(values) - index) for index, value in enumerate(values)]
    return [_step(_LOAD, _FIRST_ARGUMENT), *tests, miss, hit]


def install() -> None:
    """Binds this process and all that it starts."""
    program = _program()
    steps = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // len(_ALLOW), ctypes.addressof(steps))
    kept = ctypes.create_string_buffer(header)
    processes.prctl(processes.PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(kept))


def _program() -> bytes:
    if (machine := os.uname().machine) not in _ARCHITECTURES:
        raise SystemExit(f"The sandbox runs on x86_64 and aarch64, not on {machine}.")
    column, architecture = _ARCHITECTURES[machine]
    refuse = _fail(errno.EPERM)
    not_on_process_one = _by_first_argument(_IF_EQUAL, (1,), refuse, _ALLOW)
    rules = {
        **{name: [_fail(errno.ENOSYS)] for name in _ABSENT},
        # In a user namespace of its own, a process could mount a disk with no size limit.
        "clone": _by_first_argument(_IF_ANY_BIT, (_CLONE_NEWUSER,), refuse, _ALLOW),
        # Otherwise a process could lower the limits of process 1 and so end the sandbox.
        "prlimit64": _by_first_argument(_IF_EQUAL, (0,), _ALLOW, refuse),
        # Or starve it. A priority can be set for one other process, and not for a whole user.
        **{name: not_on_process_one for name in _NUMBERS if name.startswith("sched_")},
        "setpriority": [
            *(_step(_LOAD, _SECOND_ARGUMENT), _step(_IF_EQUAL, 1, 0, 1), refuse),
            *_by_first_argument(_IF_EQUAL, (0,), _ALLOW, refuse),
        ],
        "socket": _by_first_argument(_IF_EQUAL, _FAMILIES, _ALLOW, _fail(errno.EAFNOSUPPORT)),
    }
    steps = [
        *(_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, architecture, 1), _fail(errno.ENOSYS)),
        *(_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, _X32_CALLS, 0, 1), _fail(errno.ENOSYS)),
    ]
    for name, rule in rules.items():
        steps += [_step(_IF_EQUAL, _NUMBERS[name][column], 0, len(rule)), *rule]
    return b"".join([*steps, _ALLOW])
