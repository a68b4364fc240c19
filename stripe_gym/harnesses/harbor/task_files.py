"""The files of one Harbor task."""

import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from stripe_gym.harnesses.harbor import service
from stripe_gym.harnesses.harbor.oracle import KEY_LENGTH, digest
from stripe_gym.rollout.plan import Plan
from stripe_gym.rollout.results import versions
from stripe_gym.runs.folder import Json

_COMMAND = "/usr/local/bin/sandbox"
_SOCKETS = "/run/sandbox"
_RUN = "/tmp/run"  # In the episode's container, and then in the verifier's.
_LONGEST_SECONDS = 3600  # For a reset that plays a history, and for a last deploy and its grading.
_NAMED_BY_VALUE = ("split", "difficulty")
_HOST = re.compile(r"(\*\.)?[a-z0-9]+([.-]+[a-z0-9]+)*")
_IMAGE_NAME = re.compile(r"[A-Za-z0-9][\w./:@-]{0,400}", re.ASCII)

_INSTRUCTION = """\
{text}

## How to work

All that the task speaks of is in a sandbox, whose working directory is /workspace. Your own shell \
and editor are outside it: they cannot see its files or reach Stripe, and nothing that they write \
is graded. Work through the sandbox's tools. They are on the MCP server `sandbox`, and behind the \
command `sandbox` in your own shell, where a name with no value takes it from standard input:

```sh
sandbox bash command='ls -A' timeout=30
sandbox write_file path=notes.txt content <<'END'
The file's text.
END
```

Each call uses one of your {max_steps} steps. Nobody will answer questions. When you are done, \
call submit.

{tools}
"""

_CONFIGURATION = """\
schema_version = "1.4"
artifacts = [
  {{ service = "episode", source = "{run}", destination = "run" }},
  {{ service = "episode", source = "{run}.log", destination = "episode.log" }},
]

[task]
name = "stripe-gym/{name}"

[metadata]
{metadata}

[agent]
{agent}

[environment]
build_timeout_sec = {seconds}
mcp_servers = [{{ name = "sandbox", transport = "stdio", command = "{command}", args = ["--mcp"] }}]

[verifier]
environment_mode = "separate"

[[verifier.collect]]
service = "episode"
command = "kill -USR1 1 && flock {run}.lock true"
timeout_sec = {seconds}
"""


class TaskWriter:
    """`image` has this package and its cache. `agent_image` has bash and Python 3."""

    def __init__(
        self, plan: Plan, image: str, agent_image: str, hosts: Sequence[str], seconds: int | None
    ) -> None:
        for name in (image, agent_image):
            if not _IMAGE_NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not the name of a Docker image.")
        self._plan, self._image, self._agent_image = plan, image, agent_image
        if unfit := [host for host in hosts if not _HOST.fullmatch(host)]:
            raise ValueError(f"{unfit[0]!r} is not a host name, such as api.example.com.")
        self._limits: Json = {"timeout_sec": seconds} if seconds else {}
        if hosts:
            self._limits |= {"network_mode": "allowlist", "allowed_hosts": list(hosts)}

    def name(self, env: str, seed: int) -> str:
        arguments = self._plan.recipes[env].arguments
        parts = [env, arguments["split"], arguments["difficulty"]]
        parts += [f"{k}-{v}" for k, v in sorted(arguments.items()) if k not in _NAMED_BY_VALUE]
        return re.sub(r"[^a-z0-9]+", "-", "-".join([*parts, f"seed-{seed}"]).lower())

    def write(self, env: str, seed: int, folder: Path) -> None:
        """The folder appears whole or not at all."""
        partial = folder.with_name(f".{folder.name}.partial")
        for name, text in self._files(env, seed).items():
            path = partial / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
            path.chmod(0o755 if text.startswith("#!") else 0o644)
        partial.rename(folder)

    def _files(self, env: str, seed: int) -> dict[str, str]:
        task, recipe = self._plan.task(env, seed), self._plan.recipes[env]
        key = secrets.token_hex(KEY_LENGTH // 2)
        arguments = dict(recipe.arguments)
        order = service.Order(
            env, seed, arguments, digest(task.text), task.grader_revision, digest(key)
        )
        with recipe.make() as made:
            tools = "\n".join(map(_described, made.get_wrapper_attr("tools")))
        max_steps = arguments.get("max_steps", task.max_steps)
        base = f"FROM {self._agent_image}\n"
        return {
            "instruction.md": _INSTRUCTION.format(text=task.text, max_steps=max_steps, tools=tools),
            "environment/Dockerfile": f"{base}COPY sandbox {_COMMAND}\n",
            "environment/sandbox": _program("sandbox.py"),
            "environment/docker-compose.yaml": _yaml(self._services(order)),
            "solution/solve.sh": _script(f"/solution/solve.py {_COMMAND} /solution/key"),
            "solution/solve.py": _program("solve.py"),
            "solution/key": key,
            "tests/Dockerfile": f"{base}COPY test.sh reward.py /tests/\n",
            "tests/docker-compose.yaml": _yaml({"services": {"main": {"network_mode": "none"}}}),
            "tests/test.sh": _script(f"/tests/reward.py {_RUN} /logs/verifier/reward.txt"),
            "tests/reward.py": _program("reward.py"),
            "task.toml": self._configuration(env, seed),  # Last: Harbor knows a task by it.
        }

    def _configuration(self, env: str, seed: int) -> str:
        about = {"env": env, "seed": seed, **self._plan.about(env), **versions()}
        about |= about.pop("settings")
        tables = {"metadata": _toml(about), "agent": _toml(self._limits)}
        fixed = {"run": _RUN, "seconds": _LONGEST_SECONDS, "command": _COMMAND}
        return _CONFIGURATION.format(name=self.name(env, seed), **tables, **fixed)

    def _services(self, order: service.Order) -> Json:
        program = ["sh", "-c", f'exec "$@" 2>{_RUN}.log', "sh"]  # Harbor keeps no container's log.
        program += ["python", "-m", service.__name__, json.dumps(asdict(order)), _SOCKETS, _RUN]
        episode = {
            "image": self._image,
            "entrypoint": [each.replace("$", "$$") for each in program],
            "init": True,
            "network_mode": "none",
            "volumes": [f"sockets:{_SOCKETS}"],
            "cap_drop": ["ALL"],
            # Bubblewrap makes the sandbox from user namespaces, which Docker's defaults forbid.
            "security_opt": [
                *("seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"),
                "no-new-privileges",
            ],
            "healthcheck": {
                "test": ["CMD", "test", "-S", f"{_SOCKETS}/tools"],
                "interval": "5s",
                "start_period": f"{_LONGEST_SECONDS}s",
            },
        }
        main = {
            "volumes": [f"sockets:{_SOCKETS}:ro"],
            "depends_on": {"episode": {"condition": "service_healthy"}},
        }
        in_memory = {"type": "tmpfs", "device": "tmpfs", "o": "size=1m,mode=1777"}
        return {
            "services": {"main": main, "episode": episode},
            "volumes": {"sockets": {"driver_opts": in_memory}},
        }


def _described(tool: Json) -> str:
    schema = tool["parameters"]
    names = [name if name in schema["required"] else f"[{name}]" for name in schema["properties"]]
    return f"- `{' '.join([tool['name'], *names])}`: {tool['description']}"


def _program(name: str) -> str:
    return (files(__package__) / "programs" / name).read_text("utf-8")


def _script(arguments: str) -> str:
    return f"#!/bin/sh\nexec python3 {arguments}\n"


def _toml(table: Json) -> str:
    return "\n".join(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in table.items())


def _yaml(document: Json) -> str:
    return json.dumps(document, indent=2) + "\n"  # JSON is YAML too.
