"""Replays the recorded Stripe traffic in ../shared/conformance, and holds the scores' floors.

Given files, such as those of `stripe-gym compare --save`, it scores them instead.
"""

import json
import subprocess
import sys
from pathlib import Path

REPLAY = Path(__file__).resolve().parents[2] / "shared/conformance/replay.py"
# For each set of recordings, the least that an area may score, in percent.
FLOORS = {
    "recordings": {
        "billing": {"outcome": 95},
        "checkout": {"outcome": 95},
        "payments": {"outcome": 95},
        "all": {"outcome": 97, "fields": 95},
    },
    "wide": {"payments": {"outcome": 95}, "connect": {"outcome": 90}},
}


def replay(file: Path) -> dict[str, dict[str, float]]:
    serve = [sys.executable, "-m", "stripe_gym.cli", "serve", "--port", "0"]
    recordings = ["--recordings", str(file)]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            command = [sys.executable, str(REPLAY), url, *recordings, "--json"]
            return dict(json.loads(subprocess.check_output(command)))
        finally:
            server.terminate()


def main() -> None:
    if not REPLAY.exists():
        print("Conformance was not measured: there is no ../shared/conformance.")
        return
    missed = []
    usual = {REPLAY.with_name(f"{name}.jsonl.gz"): floors for name, floors in FLOORS.items()}
    for file, floors in ({Path(given): {} for given in sys.argv[1:]} or usual).items():
        name, rows = file.name.removesuffix(".jsonl.gz"), replay(file)
        for area, row in rows.items():
            scores = "{steps:5} steps, outcome {outcome}%, fields {fields}%".format(**row)
            print(f"{name:10} {area:10}", scores)
        missed += [
            f"{name} {area} {score} < {floor}%"
            for area, least in floors.items()
            for score, floor in least.items()
            if rows[area][score] < floor
        ]
    if missed:
        sys.exit(f"Conformance is under its floor: {', '.join(missed)}")


if __name__ == "__main__":
    main()
