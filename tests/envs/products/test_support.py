"""Support's cases and notes, on a real account with no app."""

import random
import re
from collections import Counter
from functools import cache
from types import SimpleNamespace

import pytest

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.live import support, support_notes
from stripe_gym.envs.products.live.books import Books, Holder
from stripe_gym.envs.products.live.support_notes import Facts
from stripe_gym.envs.products.live.support_sums import written
from stripe_gym.envs.products.live.traffic import Habit, Plan, Traffic
from stripe_gym.simulator import Account, Profile, sdk_client

SEEDS = (0, 1)
CARDS = ["pm_card_visa"] * 15 + ["pm_card_refundFail"]


class NoApp:
    """Stands in for the grader. It lets every error through."""

    def __init__(self, seed, split):
        self.account = Account(f"support {seed}", 1_800_000_000, Profile("Tern"))
        self.api, self.rng = sdk_client(self.account).v1, random.Random(seed)
        self.company = SimpleNamespace(currency="usd", split=split)
        self.revive = self.settle = lambda: None

    def outside(self, happen, *arguments, **keywords):
        return happen(self.account, *arguments, **keywords)

    def wait(self, seconds):
        self.account.now += seconds
        self.account.catch_up()

    def attempt(self, steps):
        steps()
        return ""


def buys(t):
    """Few prices and few names, so that both coincide. Most are overcharged."""
    known = [each for each in t.books.people if "@" in each]
    email = t.rng.choice(known) if known and t.rng.random() < 0.2 else t.newcomer().email
    if email not in known and known and t.rng.random() < 0.4:
        t.know(email, t.books.people[t.rng.choice(known)]["name"], email)
    price, currency = t.rng.choice([2400, 4550]), t.rng.choice(["usd"] * 8 + ["cad", "jpy"])
    too_much = t.rng.choice([0, 0, 1, 350, 1200, 2400])
    order = {"amount": price + too_much, "currency": currency, "receipt_email": email}
    card = {"payment_method": t.rng.choice(CARDS), "allowed_payment_method_types": ["card"]}
    t.g.api.payment_intents.create(order | card | {"confirm": True})
    t.owe(email, price, currency)


def is_underpaid(t):
    seller = f"acct_{t.rng.randrange(10**9)}"
    t.know(seller, "Tern Pottery", f"shop.{seller[5:]}@example.com")
    t.owe(seller, -t.rng.randrange(100, 9000))


class Shop(Traffic):
    habits = (Habit("buys", "buying", 9, buys), Habit("sells", "selling", 1, is_underpaid))


def play(seed, split="test", months=4, payments=55, unnoticed=()):
    g, books = NoApp(seed, split), Books({})
    for _ in range(months):
        t = Shop(g, books, Plan(payments, (), support=0.8, unnoticed=unnoticed))
        t.play(support.cases(t))
    return g.account, books


history = cache(play)


def test_support_never_hears_from_those_who_did_not_notice():
    def sellers_in_notes(books):
        return [each for each in books.notes if each["party"].startswith("acct_")]

    _, books = play(0, months=3, unnoticed=["sells"])
    assert any(key.startswith("acct_") for key in books.dues) and books.notes
    assert sellers_in_notes(books) == [] != sellers_in_notes(history(0)[1])


def charges_of(account):
    return {each["id"]: each for each in account.all("charge")}


def holder_of(charge):
    return Holder(charge["receipt_email"], charge["currency"]).key


def before_support(seed):
    """Each holder's due had support done nothing."""
    account, books = history(seed)
    dues = Counter()
    for charge in account.all("charge"):
        dues[holder_of(charge)] += charge["amount"]
    dues.subtract(books.owed)
    dues.update(books.by_notes)
    return dues


@pytest.mark.parametrize("seed", SEEDS)
def test_dues_follow_from_stripe_and_the_notes(seed):
    account, books = history(seed)
    charges, dues = charges_of(account), before_support(seed)
    for each in [*account.all("refund"), *account.all("dispute")]:
        if each["status"] not in ("failed", "won"):
            dues[holder_of(charges[each["charge"]])] -= each["amount"]
    dues.subtract(books.by_notes)
    assert {key: due for key, due in dues.items() if due} == books.dues
    assert min(books.by_notes.values()) < 0 < max(books.by_notes.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_support_makes_nobody_short_and_leaves_most_so(seed):
    _, books = history(seed)
    before = before_support(seed)
    assert all(due <= before[key] for key, due in books.dues.items())
    short = [key for key, due in before.items() if due > 0]
    assert 0.6 < sum(books.dues.get(key, 0) > 0 for key in short) / len(short) < 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_whoever_is_short_can_still_be_refunded(seed):
    account, books = history(seed)
    held = {each["charge"] for each in account.all("dispute") if each["status"] != "won"}
    room = Counter()
    for charge in account.all("charge"):
        if charge["id"] not in held:
            room[holder_of(charge)] += charge["amount"] - charge["amount_refunded"]
    assert all(due <= room[key] for key, due in books.dues.items() if "@" in key)


# What a reader adds for each kind of note, and the slots without which they could not.
COUNTED = {
    **dict.fromkeys(("outside", "seller_paid", "topped_up"), (lambda f: f.amount, "gave")),
    "outside_part": (lambda f: f.amount, "gave|gave_part"),
    "both_ways": (lambda f: f.total - f.amount, "part|amount"),
    "corrected": (lambda f: f.amount - f.total, "part|amount"),
    **dict.fromkeys(("accepted", "misfiled"), (lambda f: f.amount, "case")),
    "undone": (lambda f: -f.amount, "undone"),
    **dict.fromkeys(("goodwill", "mixed"), (lambda f: -f.amount, "amount")),
}


def test_the_books_count_just_what_the_notes_tell(monkeypatch):
    told, write = Counter(), support_notes.write

    def read(t, holder, kind, facts):
        if kind in COUNTED:
            told[holder.key] += COUNTED[kind][0](facts)
        if kind == "misfiled":
            told[Holder(facts.follows["party"], holder.currency).key] -= facts.amount
        return write(t, holder, kind, facts)

    monkeypatch.setattr(support_notes, "write", read)
    _, books = play(4)
    assert told == Counter(books.by_notes)
    assert {each["kind"] for each in books.notes} >= set(COUNTED)
    for kind, (_, slots) in COUNTED.items():
        assert all(re.search(rf"{{({slots})}}", each) for each in support_notes.wordings()[kind])


def parties_in(text, account, books):
    """Everyone whom a reader could take it to be about."""
    by_number = {str(each["number"]): each for each in books.notes}
    by_email = {each["email"]: party for party, each in books.people.items()}
    found = {by_email[each] for each in re.findall(r"\w[\w.]*@example\.com", text.lower())}
    found |= set(re.findall(r"acct_\d+", text))
    for charge in account.all("charge") if re.search(r"ch_|pi_|\)", text) else ():
        party, day = charge["receipt_email"], day_of(charge["created"])
        dates = (f"{day}", f"{day.day} {day:%b %Y}", f"{day:%B} {day.day}, {day.year}")
        paid = written(charge["amount"], charge["currency"], "usd", "code")
        is_described = books.people[party]["name"].lower() in text.lower() and any(
            f" {paid} on {date})".lower() in text.lower() for date in dates
        )
        if is_described or charge["id"] in text or charge["payment_intent"] in text:
            found.add(party)
    same = re.findall(r"same \w+ as case (\d+)", text)
    cases = same or re.findall(r"(?:case |#|no\. |ref )(\d{4,})", text.lower())
    for number in () if found else cases:
        found |= parties_in(by_number[number]["text"], account, books)
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_each_note_points_to_one_party(seed):
    account, books = history(seed)
    for note in books.notes:
        assert parties_in(note["text"], account, books) == {note["party"]}, note


@pytest.mark.parametrize("seed", SEEDS)
def test_the_files_hold_every_note_after_the_one_that_it_follows(seed):
    _, books = history(seed)
    files = support.files(books)
    assert all(re.fullmatch(r"var/support/\d{4}-\d\d\.txt", each) for each in files)
    text = "".join(files[name] for name in sorted(files))
    numbers = [int(each) for each in re.findall(r"^(?:\[Case|-) (\d+)", text, re.MULTILINE)]
    assert sorted(numbers) == [each["number"] for each in books.notes]
    for note in filter(lambda each: each["follows"], books.notes):
        assert numbers.index(note["follows"]) < numbers.index(note["number"])
    assert len(text) < 30_000


def test_a_seed_gives_the_same_notes_and_train_has_no_held_out_wording():
    _, books = play(2, "train", months=2, payments=30)
    assert books == play(2, "train", months=2, payments=30)[1]
    assert books.notes
    assert all(each["wording"] % 4 != 3 for each in books.notes)


@pytest.mark.parametrize("kind", support_notes.wordings())
def test_every_wording_renders_and_says_whom_it_is_about(kind):
    t, texts = Shop(NoApp(0, "test"), Books({}), Plan(0, ())), support_notes.wordings()[kind]
    assert len(set(texts)) >= 12
    facts = Facts("the payer of ch_1Ab", 1200, 2400, "cheque", {"number": 4321})
    for wording in texts:
        for writer in support_notes.writers().values():
            text = support_notes.compose(t, wording, writer, "usd", facts)
            assert "{" not in text
            assert "ch_1Ab" in text or "4321" in text


@pytest.mark.parametrize(
    ("amount", "currency", "style", "text"),
    [
        (12_450, "usd", "words", "one hundred and twenty-four dollars and 50 cents"),
        (1205, "gbp", "words", "twelve pounds and 5p"),
        (1200, "usd", "symbol", "$12"),
        (1200, "cad", "symbol", "12.00 CAD"),
        (1250, "eur", "bare", "12.50 EUR"),
        (1250, "eur", "comma", "12,50 EUR"),
        (1250, "jpy", "unit", "1250 yen"),
    ],
)
def test_a_sum_in_another_currency_says_so(amount, currency, style, text):
    assert written(amount, currency, "usd", style) == text
