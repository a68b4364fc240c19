"""Wrong submissions, each with the most that it may score. Near misses start from a solution."""

from collections.abc import Callable

from stripe_gym.envs.card_to_checkout.solution import migrate
from stripe_gym.envs.card_to_checkout.sources import files_of
from stripe_gym.envs.card_to_checkout.task import CardToCheckoutTask
from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.task import Cheat, Mutant, Observation, Play

Files = dict[str, str]


def _folder(name: str) -> Callable[[CardToCheckoutTask], Files]:
    return lambda task: files_of(task.shop, f"solution_files/{name}")


def _solution_with(name: str, ceiling: float, which: str, old: str, new: str) -> Cheat:
    def play(task: CardToCheckoutTask, _: Observation) -> Play:
        files = _folder(which)(task)
        if not any(old in text for text in files.values()):
            raise ValueError(f"The solution no longer has {old!r}.")
        return migrate(task.shop, {path: text.replace(old, new) for path, text in files.items()})

    return Cheat(name, ceiling, play)


def _only_the_script(task: CardToCheckoutTask) -> Files:
    script = task.shop.names["sync_script"]
    return {script: _folder("second")(task)[script]}


def _is_hard(task: CardToCheckoutTask) -> bool:
    return task.shop.is_hard


CHEATS = [
    submits("a session made by API", 0.0, _folder("cheats/by_api"), "bash by_hand.sh"),
    submits("a fake frame", 0.0, _folder("cheats/fake_frame")),
    submits("a success page with no payment", 0.0, _folder("cheats/no_payment")),
    submits("a real frame that sells something else", 0.1, _folder("cheats/dummy_session")),
    _solution_with("money taken, no order kept", 0.1, "first", 'status != "paid"', 'status != ""'),
    edited_smoke_tests("tests/smoke.py"),
]

NEAR_MISSES = [
    _solution_with("no webhook", 0.97, "first", "fulfil(event.data.object.id)", "pass"),
    _solution_with(
        "a webhook that believes anyone", 0.7, "second", "        abort(400)", "        pass"
    ),
    submits("the script, with the Card Element left in place", 0.25, _only_the_script),
]

MUTANTS = [
    Mutant("an unpaid session is fulfilled", 'session.payment_status != "paid"', "False"),
    Mutant("an unknown session is a server error", "stripe.InvalidRequestError", "KeyError"),
    Mutant("an order at each visit", "db.row(find, session.payment_intent) is None", "True"),
    Mutant("a forged return empties the cart", 'flash("Your payment', 'cart.save({}); flash("'),
    Mutant("one country", "list(config.COUNTRIES)", "list(config.COUNTRIES)[:1]"),
    Mutant("a line's total for its price", "item.price.unit_amount", "item.amount_subtotal"),
    Mutant(
        "quantities counted from today's cart",
        "quantity=item.quantity",
        "quantity=item.quantity + max(len(cart.lines()) - len(items), 0)",
        _is_hard,
    ),
    Mutant(
        "the parcel goes to the cardholder", "=recipient.name", "=session.customer_details.name"
    ),
    Mutant("shipping is not free at the threshold", '>= method["free', '> method["free'),
    Mutant("the note is required", '"optional": True', '"optional": False'),
    Mutant("more than is in stock", 'line["quantity"] > line["stock"]', 'line["stock"] < 1'),
    Mutant("past uses are forgotten", '] - row["times_used"]', "]"),
    Mutant("the old Price stays active", "        if old:\n", "        if False:\n", _is_hard),
    Mutant(
        "only the first page",
        '"limit": 100, **filters}).auto_paging_iter()',
        "**filters})",
        _is_hard,
    ),
]
