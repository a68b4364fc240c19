"""A planned change: the app moves to Stripe's newest API version, with customers in flight."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from stripe_gym.envs.common.steps import bash
from stripe_gym.envs.common.templates import package_data
from stripe_gym.envs.incident import planned, upgrade_flights
from stripe_gym.envs.incident.case import FURTHER_PAYMENTS, Level, Reach
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.live.task import LiveTask
from stripe_gym.envs.products.live.traffic import Plan
from stripe_gym.envs.products.solving import TRY, patch_solution, write_solution
from stripe_gym.envs.products.subscriptions.planned_upgrade import LAST_HABITS, OLD_VERSION
from stripe_gym.grading import Grade
from stripe_gym.simulator.api.schema import api_version
from stripe_gym.snapshot import Snapshot
from stripe_gym.task import Edit, Play, call

_BREAKS = ("classic_invoices_appear", "dashboard_refunds_become_notes")
_MET_AGAIN = ("gets_a_credit_note", "has_closed_the_card", "classic_cancels", "tops_up")

_HANDLERS = "HANDLERS: dict[str, Callable[[Json], None]] = {\n"
_OLD_REFUNDS = f"""def on_charge_refunded(charge: Json) -> None:
    for refund in reversed(refunds.listed(charge["payment_intent"])):
        on_refund(refund)


{_HANDLERS}    "charge.refunded": on_charge_refunded,
"""
_OLD_FAILURES = '    "charge.refund.updated": on_refund,\n'
_ONLY_NEW_EVENTS = Edit(
    "if handler is None or",
    'if handler is None or event["api_version"] != stripe.api_version or',
    "hooks/views.py",
)


class Upgrade:
    kind: ClassVar[str] = "upgrade"

    def __init__(self, sound: Installation, level: Level) -> None:
        tables = package_data(__package__, "upgrade_edits.toml")["edits"]
        edits = [Edit(**each) for each in tables if each["path"] in sound.start]
        self.installation = self.past = planned.unchanged(sound, edits, _BREAKS)
        self.plans: Sequence[Plan] = planned.months_before(
            sound, level, "planned_upgrade", (), LAST_HABITS
        )

    def wording(self, task: LiveTask) -> Mapping[str, Any]:
        return {"old": OLD_VERSION, "new": api_version()}

    def grade(self, task: LiveTask, snapshot: Snapshot) -> Grade:
        plan = Plan(FURTHER_PAYMENTS, task.installation.company.built, _MET_AGAIN, 1)
        return planned.grade(task.installation, snapshot, partial(upgrade_flights.follow, plan))

    def solve(self, task: LiveTask, reach: Reach) -> Play:
        """It keeps handlers for the types that only the old endpoint had."""
        yield from write_solution(task)
        if reach in ("nobody", "the named"):
            yield call("edit_file", **_ONLY_NEW_EVENTS._asdict())
            return
        handlers = _OLD_REFUNDS + _OLD_FAILURES * (reach == "everyone")
        yield call("edit_file", path="hooks/handlers.py", old=_HANDLERS, new=handlers)
        yield bash(TRY)

    def solve_from_evidence(self, task: LiveTask) -> Play:
        """It drops those types, and reads what they told from the live account's events."""
        yield from patch_solution(task)
        yield from planned.write_scripts("catch_up_refunds.py")
        yield bash(TRY)
        yield call("run_in_production", command="python change/catch_up_refunds.py")
