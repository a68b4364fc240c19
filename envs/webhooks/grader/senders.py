"""Stories about who sent an event, and whose business it is."""

from collections.abc import Callable

from stripe_gym.envs.webhooks.grader.orders import PLAIN_ORDER
from stripe_gym.envs.webhooks.grader.story import Stories, WrongError
from stripe_gym.envs.webhooks.grader.world import Order, World

STORIES = Stories()

_WRONG_SECRET = "whsec_" + "0" * 32


def _refuses(w: World, headers: Callable[[bytes, bytes], dict[str, str | None]]) -> None:
    """A real event is altered to name an unpaid order. Its id must not shut the real one out.

    `headers` is given the altered body and the real one.
    """
    paid, unpaid = w.paid_order(), w.place_order()
    events = w.events(paid)
    real = next(event.body for event in events if event.type == "checkout.session.completed")
    altered = real.replace(paid.key.encode(), unpaid.key.encode())
    statuses = {
        what: w.post.request(altered, header).status
        for what, header in headers(altered, real).items()
    }
    w.post.send(events)
    for what, status in statuses.items():
        if status != 400:
            raise WrongError(f"an event with {what} was answered with {status}, not 400")
    w.expect(unpaid)
    w.expect(paid)


@STORIES.add("a forged event is refused", 4, needs=PLAIN_ORDER)
def _forged(w: World) -> None:
    _refuses(
        w,
        lambda altered, real: {
            "another secret": w.post.sign(altered, _WRONG_SECRET),
            "an altered body": w.post.sign(real),
        },
    )


@STORIES.add("an unsigned event is refused", 2, needs=PLAIN_ORDER)
def _unsigned(w: World) -> None:
    only_a_time = f"t={w.trial.account.now}"
    _refuses(w, lambda *_: {"no header": None, "no v1": only_a_time, "a garbled header": "signed"})


@STORIES.add("a stale signature is refused", 3, needs=PLAIN_ORDER)
def _stale(w: World) -> None:
    order = w.paid_order()
    events = w.events(order)
    statuses = {
        w.post.request(each.body, w.post.sign(each.body, age=360)).status for each in events
    }
    w.post.send(events)
    if wrong := statuses - {400}:
        raise WrongError(f"a signature 6 minutes old was answered with {min(wrong)}, not 400")
    w.expect(order)


@STORIES.add("one right signature among several is enough", 1, needs=PLAIN_ORDER)
def _rolled(w: World) -> None:
    order = w.paid_order()
    for event in w.events(order):
        time, right, _ = w.post.sign(event.body, age=120).split(",")
        wrong = [w.post.sign(event.body, _WRONG_SECRET + end).split(",")[1] for end in "ab"]
        status = w.post.request(event.body, f"{time},{wrong[0]},{right},{wrong[1]}").status
        if status == 400:
            raise WrongError("an event with three v1 signatures, 2 minutes old, was refused")
        if not 200 <= status < 300:
            w.post.send([event])
    w.expect(order)


@STORIES.add("the old endpoint's events count, once", 3, "two_secrets", needs=PLAIN_ORDER)
def _old_endpoint(w: World) -> None:
    order = w.paid_order()
    w.post.send(events := w.events(order), old=True, secret=w.post.old_secret)
    w.expect(order)
    w.post.send(events)
    w.expect(order)


@STORIES.add("other teams' events are acknowledged", 2, needs=PLAIN_ORDER)
def _other_teams(w: World) -> None:
    for reference in ("", "GIFT-CARD-7"):
        sale = Order(reference, quantity=1, amount=2500, expected={})
        w.api.checkout.sessions.expire(w.open_session(sale))
        w.check_out(sale)
        w.api.refunds.create({"payment_intent": sale.intent})
        w.post.send(w.events(sale))
    customer = w.add_customer()
    w.subscribe_with_another_team(customer)
    w.post.send(w.post.take(customer))
    w.post.finish()
