"""Tells every story to the submitted app, with a restart in the middle, and adds up the damage."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import stripe

from stripe_gym.envs.common.accounts import DAY, account_as_at_reset
from stripe_gym.envs.common.penalties import penalty
from stripe_gym.envs.webhooks.business import Business
from stripe_gym.envs.webhooks.grader import members, orders, senders
from stripe_gym.envs.webhooks.grader.office import COMMANDS, Rows, settings_file
from stripe_gym.envs.webhooks.grader.story import Story, WrongError
from stripe_gym.envs.webhooks.grader.world import TRIAL_SECONDS, Member, Order, World, difference
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account
from stripe_gym.snapshot import Snapshot

_FINAL_STATE = "in the end the database matches Stripe"
_FINAL_WEIGHT = 4
_MAX_DETAIL = 300


def grade(business: Business, account: Account, snapshot: Snapshot) -> list[Check]:
    stories = orders.STORIES + senders.STORIES + members.STORIES
    stories = [story for story in stories if business.rules.issuperset(story.rules)]
    with Trial(account_as_at_reset(account, snapshot), snapshot.workspace) as trial:
        w = World(trial, business, snapshot.instance.random("grader"))
        try:
            bystanders = _open_for_business(w)
        except WrongError as error:
            return _checks(stories, dict.fromkeys(stories, str(error)), str(error))
        problems = _tell(w, stories)

        rows = w.office.orders() | w.office.members()
        subjects: list[Order | Member] = [*w.orders, *w.members]
        wrong = [problem for each in subjects if (problem := difference(each, rows))]
        for plain in (orders.PLAIN_ORDER, members.PLAIN_MEMBER):
            wrong += [problems[plain[0]]] * all(problems[story] for story in plain)
        checks = _checks(stories, problems, wrong[0] if wrong else "")
        changed = [problem for each in bystanders if (problem := difference(each, rows))]
        for name, cost, harms in (
            ("no effect happens twice, or without a payment", 0.25, _excesses(subjects, rows)),
            ("rows that no event is about are left alone", 0.15, changed),
            ("nothing is written to Stripe", 0.15, w.post.writes_to_stripe),
            ("the route for access still works", 0.15, _broken_route(w, rows)),
        ):
            checks += penalty(name, cost, checks, [harm[:_MAX_DETAIL] for harm in harms])
        return checks


def _open_for_business(w: World) -> tuple[Order, Member]:
    """Starts the app, and returns an order and a member that no event will be about."""
    trial = w.trial
    trial.write(".env", settings_file(w.business, trial.account, w.post.secret, w.post.old_secret))
    if not (ran := trial.run(COMMANDS["reset"])).ok:
        raise WrongError(f"the database could not be made: {ran.output}")
    if not (ran := trial.start(COMMANDS["start"])).ok:
        raise WrongError(f"the app did not start: {ran.output[-250:]}")
    w.add_plans()
    return w.place_order(), w.sign_up()


def _tell(w: World, stories: list[Story]) -> dict[Story, str]:
    """What went wrong in each story, which is empty if it passed."""
    problems = dict.fromkeys(stories, "")
    waiting: dict[Story, Iterator[None]] = {}

    @contextmanager
    def telling(story: Story) -> Iterator[None]:
        w.wait(60)  # It also brings the sandbox's clock, which runs on, back to the account's.
        try:
            yield
        except (WrongError, stripe.StripeError) as error:  # The app may have changed Stripe.
            problems[story] = str(error)
            with suppress(WrongError):
                w.post.finish()

    for story in stories:
        if story.needs and all(problems[needed] for needed in story.needs):
            problems[story] = f'not tried, because "{story.needs[0].name}" failed'
            continue
        with telling(story):
            if rest := story.tell(w):
                next(rest)
                waiting[story] = rest
    if waiting:
        w.trial.crash()
        w.wait(TRIAL_SECONDS + DAY)
        w.trial.start(COMMANDS["start"])
    for story, rest in waiting.items():
        with telling(story):
            next(rest, None)
    return problems


def _checks(stories: list[Story], problems: dict[Story, str], final: str) -> list[Check]:
    found = [(story.name, story.weight, problems[story]) for story in stories]
    return [
        Check(name, weight, not problem, problem[:_MAX_DETAIL])
        for name, weight, problem in [*found, (_FINAL_STATE, _FINAL_WEIGHT, final)]
    ]


def _excesses(subjects: list[Order | Member], rows: Rows) -> list[str]:
    signs = {"shipments": 1, "credits": 1, "stock": -1}
    return [
        difference(subject, rows, name)
        for subject in subjects
        for name, sign in signs.items()
        if isinstance(found := rows.get(subject.key, {}).get(name), int)
        and sign * (found - subject.expected[name]) > 0
    ]


def _broken_route(w: World, rows: Rows) -> list[str]:
    """The route must tell what the table holds, right or wrong."""
    for member in w.members[:2]:
        path = f"{w.business.names['access_path']}/{member.key}"
        reply = w.trial.request("GET", path)
        if reply.fields.get("plan", "") != rows.get(member.key, {}).get("plan"):
            return [f"GET {path} answered {reply}"]
    return []
