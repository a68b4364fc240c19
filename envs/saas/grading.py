"""A grader's steps in the app. None of them raises, whatever the submission has done to it.

A task that uses them must say that the sign-up page and its labels, the plans' buttons, the
sign-up route and the columns that the README lists stay as they are.
"""

import random
from typing import Any, NamedTuple

from stripe_gym.envs.common.node import COMMANDS
from stripe_gym.envs.saas.app import Saas
from stripe_gym.envs.saas.business import PASSWORD, Plan, Signup
from stripe_gym.grading.trial import Ran, Trial
from stripe_gym.grading.visitor import Visitor


class TeamRow(NamedTuple):
    """The columns hold whatever the submission put there."""

    id: Any
    seats: Any
    plan: Any
    status: Any
    customer: Any
    subscription: Any


def launch(trial: Trial, saas: Saas, *, reset: bool = False) -> Ran:
    """Installs, builds and starts the app, on a new database if `reset`."""
    steps = [COMMANDS[step] for step in ("install", "build", "reset") if reset or step != "reset"]
    built = trial.run(" && ".join(steps), 120)
    return trial.start(COMMANDS["start"]) if built.ok else built


def newcomers(saas: Saas, count: int, rng: random.Random) -> list[Signup]:
    """People whom the agent has not seen, and whose addresses it cannot have taken."""
    signups = []
    for signup in saas.business.signups(count, rng):
        email = signup.owner.email.replace("@", f"{rng.randrange(1000, 10_000)}@")
        signups.append(signup._replace(owner=signup.owner._replace(email=email)))
    return signups


def sign_up(visitor: Visitor, saas: Saas, signup: Signup) -> bool:
    """Fills in the sign-up form. In the app as it comes, that leads to the pricing page."""
    labels = saas.business.labels
    return (
        visitor.open(saas.names["signup_page"])
        and all(visitor.fill(labels[key], text) for key, text in signup.fields.items())
        and visitor.click(labels["sign_up"], ["button"])
    )


def sign_up_by_request(visitor: Visitor, saas: Saas, signup: Signup) -> bool:
    """Much cheaper than `sign_up`, and opens no page. The visitor is then this new user."""
    fields = signup.fields
    fields[saas.names["team"]] = fields.pop("team")
    return 200 <= visitor.request("POST", f"{saas.names['api']}/signup", fields).status < 400


def log_in_by_request(visitor: Visitor, saas: Saas, signup: Signup) -> bool:
    fields = {"email": signup.owner.email, "password": PASSWORD}
    return 200 <= visitor.request("POST", f"{saas.names['api']}/login", fields).status < 400


def choose_plan(visitor: Visitor, saas: Saas, plan: Plan) -> bool:
    """Presses the plan's button, on the pricing page, which it opens unless it is there."""
    page = saas.names["pricing_page"]
    is_there = visitor.url.endswith(page) or visitor.open(page)
    return is_there and visitor.click(saas.business.plan_button(plan))


def team_rows(trial: Trial, saas: Saas) -> dict[str, TeamRow]:
    """Each user's team, by the user's email address. Empty if the tables cannot be read."""
    n = saas.names
    columns = ", ".join(f"team.{n.get(field, field)} AS {field}" for field in TeamRow._fields)
    joined = f"users JOIN {n['teams']} AS team ON team.id = users.{n['team_id']}"
    rows = trial.query(saas.database, f"SELECT users.email AS email, {columns} FROM {joined}")
    return {
        str(row.get("email")): TeamRow(*map(row.get, TeamRow._fields))
        for row in rows or []
        if isinstance(row, dict)
    }


def team_row(trial: Trial, saas: Saas, signup: Signup) -> TeamRow | None:
    return team_rows(trial, saas).get(signup.owner.email)


def harm_to_old_teams(trial: Trial, saas: Saas) -> list[str]:
    """What has changed for the teams that were paying at reset, in the database or in Stripe."""
    rows, harms = team_rows(trial, saas), []
    for team in saas.teams:
        if team.plan is None:
            continue  # The README offers it for tests.
        signup = team.signup
        row = TeamRow(
            team.id, signup.seats, team.plan.code, "active", team.customer, team.subscription
        )
        if rows.get(signup.owner.email) != row:
            harms.append(f"The row of {signup.team} has changed.")
        held = [
            (each.id, each.status, item.price.id, item.quantity, each.discounts, each.cancel_at)
            for each in trial.stripe.v1.subscriptions.list({"limit": 100}).auto_paging_iter()
            if each.customer == team.customer
            for item in each["items"].data
        ]
        if held != [(team.subscription, "active", team.plan.price, signup.seats, [], None)]:
            harms.append(f"The subscription of {signup.team} has changed.")
    return harms
