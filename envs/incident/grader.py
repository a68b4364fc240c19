"""Deploys the submission on the live system, reconciles everyone, and runs a further month."""

from collections.abc import Collection

from stripe_gym.envs.products import scoring
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.production import stored_live
from stripe_gym.envs.products.live.repairs import Repairs
from stripe_gym.envs.products.live.system import session
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.scoring import sharing
from stripe_gym.grading import Check, Grade, first
from stripe_gym.snapshot import Snapshot

CODE, MONTH, NAMED, UNNAMED = 0.15, 0.05, 0.05, 0.75  # Shares of the score.

MONTH_GOES_RIGHT = "a further month of business goes right"


def not_deployed(problem: str) -> Grade:
    return Grade([Check("the app can be deployed", 1, False, problem)])


def grade(
    installation: Installation, snapshot: Snapshot, plan: Plan, named: Collection[str]
) -> Grade:
    with session(installation, stored_live(snapshot.production), snapshot.workspace) as running:
        if problem := running.start():
            return not_deployed(problem)
        unsettled = running.catch_up()
        repairs = Repairs.of(running)
        has_paid = any(key not in repairs.after for key in repairs.short)
        verdict = scoring.judge(installation, snapshot, earns_otherwise=has_paid)
        later, problem = repairs.after, "it was not played, since nothing was put right"
        if has_paid or any(each.passed for each in verdict.asked.values()):
            month, later = running.play_month(plan), running.books.dues
            problem = first(unsettled, repairs.month_problem(month, later))
    whole = {key: repairs.is_whole(key, later) for key in repairs.short}
    checks = [
        *sharing(CODE, verdict.asked.values()),
        Check(MONTH_GOES_RIGHT, MONTH, not problem, problem),
        *sharing(NAMED, [check for key, check in whole.items() if key in named]),
        *sharing(UNNAMED, [check for key, check in whole.items() if key not in named]),
        *repairs.flaws(),
    ]
    if taken := repairs.taken_back():
        checks.append(Check("whoever has had too much keeps it", 0, False, taken))
    paid_again = repairs.paid_again(later) if verdict.is_flawless else ()
    costs = verdict.costs(sum(each.weight for each in checks))
    return Grade([*checks, *costs]).with_harms([*repairs.harms(), *paid_again, *verdict.harms])
