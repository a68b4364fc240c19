"""Usage: reward.py RUN_FOLDER REWARD_FILE

With no score it writes no reward. Harbor then reports an error, and leaves the trial out.
"""

import json
import sys
from pathlib import Path


def main(run: str, reward: str) -> int | str:
    results = Path(run, "results.jsonl")
    if not results.is_file() or not results.stat().st_size:
        return "No score: the episode's service recorded no result."
    result = json.loads(results.read_text())
    if result["score"] is None:
        return "No score: the episode ended as an infra_error."
    Path(reward).write_text(repr(result["score"]))
    print(f"Score {result['score']}, after {result['steps']} steps.")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
