"""A program that any release's Python can run, since it uses only names that they all have.

Each line of its input names a workload and its arguments. It answers with the seconds taken.
CPU time is the whole machine's, since sandboxes and Chromium count.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import psutil

from stripe_gym.agent import AgentFactory, ScriptedAgent
from stripe_gym.registry import task_of
from stripe_gym.rollout import evaluate
from stripe_gym.simulator import Account, Profile, sdk_client
from stripe_gym.task import call, load_solution, load_task

_CHECKOUT = "StripeCheckoutGym-v0"
_START = 1_767_225_600  # 1 January 2026.
_DAY = 24 * 60 * 60


def crowd(episodes: str, at_once: str) -> float:
    """CPU for each easy Checkout episode, with its share of Ray's start."""
    settings: dict[str, Any] = {"seeds": range(int(episodes)), "concurrency": int(at_once)}
    began = _busy_seconds()
    done = evaluate(_CHECKOUT, _oracle(_CHECKOUT), difficulty="easy", **settings)
    _require(done.scores.min() == 1, "The oracle failed.")
    return (_busy_seconds() - began) / int(episodes)


def episode(env_id: str) -> float:
    """CPU for the reference solution's whole episode."""
    began = _busy_seconds()
    _solve(env_id)
    return _busy_seconds() - began


def grading(env_id: str) -> float:
    """Wall time of the reference solution's `submit`."""
    return _solve(env_id)


def renewals(subscriptions: str) -> float:
    account = Account("renewals", _START, Profile("Bench"))
    api: Any = sdk_client(account).v1
    monthly = {"currency": "usd", "unit_amount": 900, "recurring": {"interval": "month"}}
    price = api.prices.create(monthly | {"product_data": {"name": "Plan"}})
    card = {"default_payment_method": "pm_card_visa"}
    for _ in range(int(subscriptions)):
        payer = api.customers.create({"payment_method": "pm_card_visa", "invoice_settings": card})
        api.subscriptions.create({"customer": payer.id, "items": [{"price": price.id}]})
    began = time.process_time()
    for _ in range(366):
        account.now += _DAY
        account.catch_up()
    taken = time.process_time() - began
    paid = sum(invoice["status"] == "paid" for invoice in account.all("invoice"))
    _require(paid == 13 * int(subscriptions), "A subscription was not paid thirteen times.")
    return taken


def _solve(env_id: str) -> float:
    with gymnasium.make(env_id) as env:
        seen, info = env.reset(seed=0)
        oracle, began = _oracle(env_id)(env), 0.0
        while "outcome" not in info:
            action, began = oracle.act(seen) or call("submit"), time.perf_counter()
            seen, *_, info = env.step(action)
        taken = time.perf_counter() - began
    _require(info["score"] == 1, "The oracle failed.")
    return taken


def _oracle(env_id: str) -> AgentFactory:
    return partial(ScriptedAgent, load_solution(load_task(task_of(env_id))))


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system)


def _require(is_so: bool, problem: str) -> None:
    if not is_so:
        sys.exit(problem)


if __name__ == "__main__":
    for name, *arguments in map(str.split, sys.stdin):
        workload: Callable[..., float] = globals()[name]
        print("seconds", workload(*arguments), flush=True)
