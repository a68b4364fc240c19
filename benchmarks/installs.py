"""The CPU of the installs that envs and graders do, by linking and by the real pip and npm.

    python benchmarks/installs.py

The real tools get every option that makes them quicker, and for npm a lock file.
"""

import json
import statistics
from contextlib import closing

from stripe_gym.sandbox import Sandbox, offered
from stripe_gym.snapshot import pack

ROUNDS = 3
REAL_PIP = "PIP_NO_INDEX=1 PIP_FIND_LINKS=/opt/wheels PIP_BREAK_SYSTEM_PACKAGES=1"
REAL_PIP += " python -P /opt/python/real-pip/pip/__pip-runner__.py --disable-pip-version-check"
REAL_PIP += " install --no-compile --no-deps --no-cache-dir -r requirements.txt"
PIP = ("pip install -r requirements.txt", REAL_PIP, ":")
NPM = ("npm install", "npm ci --ignore-scripts", "npm install --package-lock-only")
SERVER = ("express", "node-sqlite3-wasm", "stripe")


def requirements(release: int) -> dict[str, str]:
    version = offered.versions("pip", "stripe")[release]
    return {"requirements.txt": f"flask\npython-dotenv\nstripe=={version}\n"}


def manifest(*names: str) -> dict[str, str]:
    return {"package.json": json.dumps({"dependencies": dict.fromkeys(names, "*")})}


INSTALLS = {
    "pip, nothing to change": (requirements(-1), *PIP),
    "pip, the oldest SDK": (requirements(0), *PIP),
    "npm, a server": (manifest(*SERVER), *NPM),
    "npm, a server and React": (manifest(*SERVER, "esbuild", "react", "react-dom"), *NPM),
}


def cpu_seconds(files: dict[str, str], command: str, before: str = ":") -> float:
    timed = f"TIMEFORMAT='%U %S'; time {{ {command} >/dev/null; }}"
    script = f"{before} >/dev/null && rm -rf node_modules ~/.npm && {{ {timed}; }}"
    with closing(Sandbox(None)) as sandbox:  # type: ignore[arg-type]
        sandbox.unpack(pack(files))
        if (done := sandbox.shell(script, 300)).status != 0:
            raise SystemExit(done.output.decode())
    return sum(map(float, done.output.split()[-2:]))


if __name__ == "__main__":
    for name, (files, linking, real, before_real) in INSTALLS.items():
        rounds = [
            (cpu_seconds(files, linking), cpu_seconds(files, real, before_real))
            for _ in range(ROUNDS)
        ]
        linked, installed = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name}: links {linked:.2f} s, real {installed:.2f} s, {installed / linked:.1f} times"
        )
