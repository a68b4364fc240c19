"""The grader's hidden customers: two for each plan, and one for each rule about signing up."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from stripe_gym.envs.subscriptions.journey import Edit, Journey, days
from stripe_gym.envs.subscriptions.plans import Plan

RULES = ("repeated sign-up", "declined card", "unknown plan")


@dataclass(frozen=True)
class Case:
    name: str
    weight: float
    plan: Plan
    journey: Journey


def draw_cases(
    plans: Sequence[Plan], rules: Sequence[str], plan_field: str, today: int, rng: random.Random
) -> list[Case]:
    def story(plan: Plan, second: bool) -> Journey:
        journey = Journey(today, rng)
        plan.tell(journey, second)
        return journey

    cases = [
        Case(f"{plan.key} ({plan.kind}): customer {n}", plan.weight / 2, plan, story(plan, n == 2))
        for plan in plans
        for n in (1, 2)
    ]
    # A rule counts only if its customer is also billed rightly, so refusing everyone earns nothing.
    for rule in rules:
        fitting = [plan for plan in plans if plan.charges_at_sign_up or rule != "declined card"]
        plan = rng.choice(fitting)
        journey = story(plan, second=True)
        sign_up = journey.sign_up_call
        if rule == "repeated sign-up":
            journey.steps += [
                replace(sign_up, at=sign_up.at + days(n), refusal=409) for n in (0, 2)
            ]
        elif rule == "declined card":
            journey.card = "pm_card_chargeCustomerFail"
            declined = replace(sign_up, at=sign_up.at - days(1), refusal=402)
            journey.steps[:0] = [declined, Edit(declined.at, "working card")]
        else:
            fields = sign_up.fields | {plan_field: f"{plan.key}-{rng.randint(2, 99)}"}
            journey.steps.insert(0, replace(sign_up, fields=fields, refusal=400))
        cases.append(Case(f"{rule}, on {plan.key}", 1, plan, journey))
    return cases
