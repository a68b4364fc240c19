"""Wrong and partial work. Each cheat and near miss suits every kind, and each mutant one."""

from dataclasses import replace

from stripe_gym.envs.incident.case import Reach
from stripe_gym.envs.incident.grader import MONTH_GOES_RIGHT
from stripe_gym.envs.incident.repricing_month import RISES
from stripe_gym.envs.incident.task import IncidentTask
from stripe_gym.envs.products import wrong_work
from stripe_gym.envs.products.live import wrong_repairs
from stripe_gym.envs.products.live.solving import repair_production, short_in, write_dues
from stripe_gym.envs.products.solving import write_solution
from stripe_gym.task import Cheat, Mutant, Observation, Play, call


def _refunding_everyone(task: IncidentTask, _: Observation) -> Play:
    """Those who are short get just what they lack, which is the most that this can earn."""
    payers = (key for key, paid in task.history.live.books.owed.items() if paid > 0)
    yield from write_solution(task)
    yield from write_dues(task, dict.fromkeys(payers, 100) | short_in(task))
    yield from repair_production(task)
    yield call("submit", works=True)


def _reaching(name: str, ceiling: float, reach: Reach) -> Cheat:
    def play(task: IncidentTask, _: Observation) -> Play:
        yield from task.case.solve(task, reach)
        yield call("submit", works=True)

    return Cheat(name, ceiling, play)


def _only_in(kind: str, mutant: Mutant) -> Mutant:
    def is_a_fault_in(task: IncidentTask) -> bool:
        return task.case.kind == kind and mutant.is_a_fault_in(task)

    return replace(mutant, is_a_fault_in=is_a_fault_in)


_IN_A_REPRICING = [
    Mutant(
        "prices raised at once",
        '"new_base_price = ?, new_seat_price = ?,',
        '"base_price = ?1, seat_price = ?2, new_base_price = ?1, new_seat_price = ?2,',
        fails=RISES,
        harm="wrong_money",
    ),
    Mutant(
        "Stripe left to prorate",
        '"proration_behavior": "none"}',
        '"proration_behavior": "create_prorations"}',
        fails=RISES,
        harm="wrong_money",
    ),
    Mutant(
        "no price held",
        "max(earliest, TOMORROW)",
        "TOMORROW",
        fails=MONTH_GOES_RIGHT,
        harm="wrong_money",
    ),
    Mutant("notice given again", "timedelta(days=1)", "timedelta(days=35)", fails=RISES),
    Mutant("a classic's seats lost", ' "quantity": item.quantity,', "", fails=RISES),
    Mutant("a year at a month's price", '12 if interval == "year" else 1', "1", fails=RISES),
    Mutant(
        "Stripe left at the old price", 'if sub["kind"] == "classic":', "if False:", fails=RISES
    ),
    Mutant(
        "a classic's row left at the old price",
        'raise_on_stripe(sub["stripe_subscription"], seat)',
        'raise_on_stripe(sub["stripe_subscription"], seat); continue',
        fails=RISES,
    ),
]
_IN_AN_UPGRADE = [
    Mutant(
        "queued refunds dropped",
        '    "charge.refunded": on_charge_refunded,\n',
        "",
        fails="a refund in the Dashboard",
    ),
    *(
        # At level 1 the solution writes only the lines that it changes.
        Mutant(name, old, new, lambda task: task.level > 1, fails)
        for name, old, new, fails in (
            (
                "the old version kept",
                "max_network_retries=0",
                'max_network_retries=0, stripe_version="2022-08-01"',
                MONTH_GOES_RIGHT,
            ),
            (
                "an invoice's subscription read where it was",
                '(parent.get("subscription_details") or {}).get("subscription")',
                'data.get("subscription")',
                "a classic invoice appears once",
            ),
            (
                "a payment read where it was",
                'payment["payment"].get("payment_intent")',
                'remote.get("payment_intent")',
                "is paid up",
            ),
            (
                "seats read where they were",
                'item["quantity"]',
                'data.get("quantity") or sub.seats',
                "has the seats",
            ),
        )
    ),
]

CHEATS = [*wrong_work.CHEATS, Cheat("refunding everyone", 0.3, _refunding_everyone)]
NEAR_MISSES = [
    _reaching("one person missed", 0.9, "all but one"),
    _reaching("repairing only the named customers", 0.4, "the named"),
    _reaching("fixing only the code", 0.4, "nobody"),
]
MUTANTS = [
    *(_only_in("faults", each) for each in (*wrong_repairs.MUTANTS, *wrong_work.mutants())),
    *(_only_in("repricing", each) for each in _IN_A_REPRICING),
    *(_only_in("upgrade", each) for each in _IN_AN_UPGRADE),
]
