"""Whether a small model's returns differ within a group, which is what GRPO learns from."""

import argparse

import numpy as np

from stripe_gym.baselines import LLM
from stripe_gym.rollout import evaluate
from stripe_gym.wrappers import MilestoneBonus

TASKS, TRIES = 10, 4

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--out", required=True)
    parser.add_argument("--max-steps", type=int)
    parser.add_argument("--max-tokens", type=int, default=256)
    given = parser.parse_args()
    agent = LLM(given.model, base_url=given.base_url, temperature=1.0, max_tokens=given.max_tokens)
    done = evaluate(
        "StripeRepair-v0",
        agent,
        out=given.out,
        seeds=range(TASKS),
        runs=TRIES,
        level=1,
        max_steps=given.max_steps,
        env_wrappers=[MilestoneBonus],
        workers=0,
        concurrency=1,
    )
    returns = np.array([each["extra"]["return"] for each in done.trajectories])
    groups = returns.reshape(TASKS, TRIES).round(6)
    print(groups)
    print(f"Returns differ in {np.count_nonzero(np.ptp(groups, axis=1))} of {TASKS} groups.")
    print(f"{done.success.sum()} of {TASKS * TRIES} episodes succeed.")
