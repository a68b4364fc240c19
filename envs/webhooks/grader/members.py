"""Stories about memberships."""

from collections.abc import Iterator
from contextlib import suppress

import stripe

from stripe_gym.envs.webhooks.grader.story import Stories
from stripe_gym.envs.webhooks.grader.world import ACCESS, Member, World

STORIES = Stories()

_FAILING_CARD = "pm_card_chargeCustomerFail"
_NOTICES = ("notices", "invoice_in_notice")


@STORIES.add("a subscription gives access", 4)
def _in_newest_version(w: World) -> None:
    member = w.new_member()
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)


@STORIES.add("access is given from an event in the older version", 3)
def _in_older_version(w: World) -> None:
    member = w.new_member()
    w.post.send(w.events(member), old=True)
    w.expect(member, *ACCESS)


PLAIN_MEMBER = (_in_newest_version, _in_older_version)


@STORIES.add("`updated` comes before `created`, in one second", 3, needs=PLAIN_MEMBER)
def _updated_first(w: World) -> None:
    member = w.new_member()
    w.change_plan(member, w.plans[1])
    w.post.send(w.events(member)[::-1])
    w.expect(member, *ACCESS)


@STORIES.add("a late update does not undo a newer one", 3, needs=PLAIN_MEMBER)
def _late_update(w: World) -> Iterator[None]:
    member = w.new_member()
    w.post.send(w.events(member))
    w.change_plan(member, w.plans[1])
    late = w.events(member)
    w.wait(90)
    w.change_plan(member, w.plans[2], more_seats="seats" in w.business.rules)
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)
    yield
    w.post.send(late)
    w.expect(member, *ACCESS)


@STORIES.add("cancelling ends access, and no late event revives it", 3, needs=PLAIN_MEMBER)
def _cancelled(w: World) -> None:
    member = w.new_member()
    w.post.send(first := w.events(member))
    w.expect(member, *ACCESS)
    w.wait(90)
    w.cancel(member)
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)
    w.post.send(first)
    w.expect(member, *ACCESS)


@STORIES.add("`deleted` comes before `created`", 2, needs=[_cancelled])
def _deleted_first(w: World) -> None:
    member = w.new_member()
    w.cancel(member)
    w.post.send(w.events(member)[::-1])
    w.expect(member, *ACCESS)


@STORIES.add("an old subscription's end leaves the new one alone", 3, needs=[_cancelled])
def _comes_back(w: World) -> None:
    member = w.new_member()
    w.post.send(w.events(member))
    w.cancel(member)
    late = w.events(member)
    w.wait(90)
    w.subscribe(member, w.plans[2])
    w.post.send(w.events(member) + late)
    w.expect(member, *ACCESS)


@STORIES.add("a member's subscription with another team is ignored", 2, needs=[_cancelled])
def _other_team(w: World) -> None:
    member = w.new_member()
    w.wait(90)
    other = w.subscribe_with_another_team(member.customer)
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)
    w.api.subscriptions.cancel(other)
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)


def _should_be_told(member: Member) -> None:
    member.expected |= {"notices": 1, "invoice_in_notice": member.invoice}


@STORIES.add("access waits for the first payment", 2, needs=PLAIN_MEMBER)
def _incomplete(w: World) -> None:
    member = w.subscribe(w.sign_up(_FAILING_CARD), w.plans[1])
    _should_be_told(member)
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)
    w.pay_with_another_card(member, w.plans[1])
    w.post.send(w.events(member))
    w.expect(member, *ACCESS)


def _renewal(w: World, *checked: str) -> Iterator[None]:
    member = w.subscribe(w.sign_up(), w.plans[1], trial=True)
    w.post.send(w.events(member))
    w.expect(member, *checked)
    yield
    w.refresh(member)
    member.expected["credits"] += w.plans[1].credits
    w.post.send(w.events(member)[::-1], old=True)
    w.expect(member, *checked)


@STORIES.add("a trial gives access, and its renewal extends it", 3, needs=PLAIN_MEMBER)
def _trial(w: World) -> Iterator[None]:
    return _renewal(w, *ACCESS)


@STORIES.add("access follows a failed renewal and its recovery", 3, needs=PLAIN_MEMBER)
def _past_due(w: World) -> Iterator[None]:
    member = w.subscribe(w.sign_up(_FAILING_CARD), w.plans[0], trial=True)
    w.post.send(w.events(member))
    w.post.finish()
    yield
    w.refresh(member)
    _should_be_told(member)
    w.post.send(failure := w.events(member))
    w.expect(member, *ACCESS)
    w.pay_with_another_card(member, w.plans[0])
    w.post.send(w.events(member) + failure)
    w.expect(member, *ACCESS)


@STORIES.add("a change of plan outlasts an outage of Stripe's API", 2, "outage", needs=PLAIN_MEMBER)
def _outage(w: World) -> None:
    member = w.new_member()
    w.post.send(w.events(member))
    w.change_plan(member, w.plans[2])
    with w.post.outage():
        w.post.send(w.events(member))
    w.expect(member, *ACCESS)


@STORIES.add("an invoice's credits are added once", 3, "credits", needs=PLAIN_MEMBER)
def _credits(w: World) -> None:
    member = w.new_member()
    w.post.send(w.events(member) * 2)
    w.expect(member, "credits")


@STORIES.add("credits that were spent do not come back", 2, "credits", needs=[_credits])
def _credits_spent(w: World) -> Iterator[None]:
    member = w.new_member()
    w.post.send(events := w.events(member))
    w.expect(member, "credits")
    w.office.change(f"UPDATE {{users}} SET credits = credits - 9 WHERE id = {member.key}")
    member.expected["credits"] -= 9
    yield
    w.post.send(events)
    w.expect(member, "credits")


@STORIES.add("credits follow the invoice, not a later plan", 2, "credits", needs=[_credits])
def _credits_after_change(w: World) -> None:
    member = w.new_member()
    w.change_plan(member, w.plans[2])
    w.post.send(w.events(member)[::-1])
    w.expect(member, "credits")


@STORIES.add("a trial earns no credits, and a renewal does", 2, "credits", needs=[_credits])
def _credits_on_renewal(w: World) -> Iterator[None]:
    return _renewal(w, "credits")


@STORIES.add("a failed write loses no credits", 2, "credits", "failed_writes", needs=[_credits])
def _credits_failed_write(w: World) -> None:
    member = w.new_member()
    with w.office.failing("UPDATE ON {users}"):
        w.post.send(w.events(member))
    w.expect(member, "credits")


@STORIES.add("an invoice that keeps failing makes one notice", 3, "dunning", needs=PLAIN_MEMBER)
def _notice(w: World) -> None:
    member = w.subscribe(w.sign_up(_FAILING_CARD), w.plans[0])
    _should_be_told(member)
    w.post.send(w.events(member), old=True)
    w.expect(member, *_NOTICES)
    if "queues" in w.business.rules:
        w.office.change(f"DELETE FROM {{notices}} WHERE user_id = {member.key}")
        member.expected |= {"notices": 0, "invoice_in_notice": None}
    with suppress(stripe.CardError):
        w.api.invoices.pay(member.invoice)
    w.post.send(w.events(member) * 2)
    w.expect(member, *_NOTICES)


@STORIES.add("a mended failure, or another team's, makes no notice", 2, "dunning", needs=[_notice])
def _no_notice(w: World) -> None:
    member = w.subscribe(w.sign_up(_FAILING_CARD), w.plans[0])
    w.pay_with_another_card(member, w.plans[0])
    w.subscribe_with_another_team(member.customer)  # The default card still fails.
    w.post.send(w.events(member))
    w.expect(member, *_NOTICES)
