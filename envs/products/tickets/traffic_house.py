"""What the ticket seller's stories share: its shows, its people, and the ways to buy.

`books.memory` has:

- `shows`, each a list of tiers, cheapest first, and the tokens of `clerk` and `partners`
- `regulars`, who come back, and `members`, by address. Nobody is in both
- `instalments`: for each address, the times and amounts to come
- `promises`: requests for the next month, about this month's orders
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.live.books import Books, Holder
from stripe_gym.envs.products.live.traffic import Habit, Plan, Story, Traffic
from stripe_gym.envs.products.tickets.records import TITLES, VENUES
from stripe_gym.envs.products.tickets.scenarios.callers import Caller, Sale, Tier, check, same
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.envs.products.tickets.scenarios.old_records import old_buyer
from stripe_gym.envs.products.tickets.scenarios.tariff import Bill
from stripe_gym.grading import expect, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.simulator.store import Json

Trouble = Callable[[Callable[[], Reply]], object]  # It makes a request's first attempt.

_RETURNING = 0.4
_MOST_REGULARS = 300
_DAYS_AHEAD = ((40, 60), (40, 60), (60, 90), (60, 90), (130, 160))  # Of each month's new shows.
_LAST_SALES = 35 * DAY  # A show that is nearer at a month's start could not take its returns.
# Every booking fee on these is under every company's cap.
_PRICES = ((1800, 3900), (4200, 6200), (6500, 8700))
_RUNS = ("", ": Matinee", ": Second Night", ": Preview", ": Last Night", ", Revived")


def habit(
    play: Callable[[Any], Story | None], doing: str, weight: float, days: int = 0, when: str = ""
) -> Habit:
    return Habit(play.__name__, doing, weight, play, days, when)


class House(Traffic[TicketGrader]):
    def __init__(self, g: TicketGrader, books: Books, plan: Plan) -> None:
        super().__init__(g, books, plan)
        self.settings, self.tariff, self.memory = g.settings, g.tariff, books.memory
        self._began = g.now
        for name in ("regulars", "members", "instalments"):
            self.memory.setdefault(name, {})
        for name in ("shows", "partners", "promises"):
            self.memory.setdefault(name, [])

    def open_month(self) -> None:
        g, memory = self.g, self.memory
        if not self.books.months:
            self._take_over_old_records()
        shows = [[Tier(*tier) for tier in show] for show in memory["shows"]]
        memory["shows"] = [each for each in shows if each[0].starts_at > g.now + _LAST_SALES]
        memory["shows"] += [self.announce(self.rng.randrange(*days)) for days in _DAYS_AHEAD]
        if "clerk" not in memory:
            memory["clerk"] = g.employee("clerk").token
        if not memory["partners"]:
            memory["partners"] = [g.partner(rate).token for rate in (400, 650)]

    def _take_over_old_records(self) -> None:
        facts = self.g.facts
        for fact in facts.values():
            if "email" in fact:
                self.know(fact["email"], fact["name"], fact["email"])
        if plan := facts.get("old_plan"):
            self.memory["instalments"][plan["email"]] = [[plan["due_at"], plan["due"]]]
        if member := facts.get("old_member"):
            self.enrol(buyer := old_buyer(self.g, "old_member"), member["price"], member["ends_at"])
            self.g.save_card(buyer)  # The old one would expire before a later renewal.

    def close_day(self) -> None:
        now, plans = self.g.now, self.memory["instalments"]
        for email, member in self.memory["members"].items():
            if member["ends_at"] <= now:
                member["ends_at"] += self.settings["membership_days"] * DAY
                self.owe(email, member["price"])
        for email, parts in list(plans.items()):
            if parts[0][0] <= now:
                self.owe(email, parts.pop(0)[1])
            if not parts:
                del plans[email]
        for promise in list(self.memory["promises"]):
            if (promise["month"], promise["day"]) <= (self.books.months, self.day):
                self.memory["promises"].remove(promise)
                self._keep(promise)

    def promise(
        self, day: int, caller: Caller, route: str, refunds: dict[str, int], **body: Any
    ) -> None:
        """A request on that evening of the next month. Its people must buy nothing else."""
        when = {"month": self.books.months + 1, "day": day}
        request = {"token": caller.token, "route": route, "body": body, "refunds": refunds}
        self.memory["promises"].append(when | request)

    def _keep(self, promise: Json) -> None:
        # Whoever was short may have been refunded by hand, so that the app would pay another sum.
        keys = (Holder(each, self.g.company.currency).key for each in promise["refunds"])
        if self.books.dues.keys().isdisjoint(keys):
            Caller(self.g, promise["token"]).do(promise["route"], **promise["body"])
            for email, amount in promise["refunds"].items():
                self.owe(email, -amount)

    def is_at_rest(self, charge: Json) -> bool:
        """A lost dispute blocks its payer, so it must not be one whom a later story needs."""
        email, memory = self.books.payers.get(charge["id"]), self.memory
        is_needed = (
            email in memory["members"]
            or email in memory["instalments"]
            or any(email in each["refunds"] for each in memory["promises"])
            or any(email == fact.get("email") for fact in self.g.facts.values())
        )
        is_by_card = "card" in charge["payment_method_details"]
        return charge["created"] <= self._began and is_by_card and not is_needed

    def open_dispute(self, charge: Json, amount: int) -> Json:
        self.memory["regulars"].pop(self.books.payers[charge["id"]], None)
        return super().open_dispute(charge, amount)

    def announce(self, days: int = 0, *prices: int, **fields: Any) -> list[Tier]:
        """A new show. One that a story moves, reprices or cancels is that story's alone."""
        g, rng = self.g, self.rng
        day = g.now // DAY + (days or rng.randrange(70, 110))
        terms = {
            "title": rng.choice(TITLES) + rng.choice(_RUNS),
            "venue": rng.choice(VENUES),
            "starts_in": day * DAY + rng.randrange(14, 21) * HOUR - g.now,
            "tax_bps": rng.choice((0, 500, *[self.settings["default_tax_bps"]] * 3)),
            "capacity": rng.randrange(600, 1200, 20),
            "ticket_limit": 50,
        }
        usual = (rng.randrange(*each, 25) for each in _PRICES)
        return g.tiers(*(prices or usual), **terms | fields)

    def show(self) -> list[Tier]:
        return [Tier(*each) for each in self.rng.choice(self.memory["shows"])]

    def tier(self) -> Tier:
        return self.rng.choices(self.show(), (5, 3, 1))[0]

    def seats(self, least: int = 1, tier: Tier | None = None) -> list[Tier]:
        """Of one tier, and too few for any company's group discount."""
        return [tier or self.tier()] * max(self.rng.choice((1, 1, 2, 2, 2, 3, 4)), least)

    @cached_property
    def clerk(self) -> Caller:
        return Caller(self.g, self.memory["clerk"])

    def partner(self) -> Caller:
        return Caller(self.g, self.rng.choice(self.memory["partners"]))

    def guest(self) -> Caller:
        """Someone new, who does not sign up."""
        person = self.newcomer()
        return Caller(self.g, email=person.email, name=person.name)

    def stranger(self) -> Caller:
        """Someone new, whom no other story will meet."""
        person = self.newcomer()
        made = self.g.public.do("/api/buyers", email=person.email, name=person.name)
        return Caller(self.g, made["token"], made["id"], person.email, person.name)

    def customer(self) -> Caller:
        """A regular, or one from now on. A dispute may block them from tomorrow."""
        regulars = self.memory["regulars"]
        if regulars and self.rng.random() < _RETURNING:
            email = self.rng.choice(list(regulars))
            return Caller(self.g, regulars[email], 0, email, self.books.people[email]["name"])
        if len(regulars) >= _MOST_REGULARS:
            del regulars[self.rng.choice(list(regulars))]
        buyer = self.stranger()
        regulars[buyer.email] = buyer.token
        return buyer

    def enrol(self, buyer: Caller, price: int, ends_at: int) -> None:
        member = {"token": buyer.token, "price": price, "ends_at": ends_at}
        self.memory["members"][buyer.email] = member

    def discounted(self, seats: list[Tier], *percents: int, channel: str = "web") -> Bill:
        discounts = [self.tariff.discount(each.price, *percents) for each in seats]
        return self.g.bill(*seats, channel=channel, discounts=discounts)

    def buy(
        self, buyer: Caller, seats: list[Tier], bill: Bill | None = None, **fields: Any
    ) -> Sale:
        return self.order(buyer, self.g.hold(buyer, *seats), bill or self.g.bill(*seats), **fields)

    def order(
        self,
        buyer: Caller,
        hold: int,
        bill: Bill,
        due: int | None = None,
        status: str = "paid",
        trouble: Trouble | None = None,
        **fields: Any,
    ) -> Sale:
        """`due` is what Stripe is to take now, if that is not the total."""
        if "payment_method" not in fields:
            fields["payment_method"] = self.g.make_card()
        order = self._insist(buyer, "/api/orders", fields | {"hold": hold}, trouble)
        self.owe(buyer.email, bill.total if due is None else due)
        return _delivered(Sale(buyer, order, bill, ""), status)

    def sell(
        self, buyer: Caller, seats: list[Tier], percent: int = 0, trouble: Trouble | None = None
    ) -> Sale:
        """By card, at the box office. A sale that meets trouble is to the saved card."""
        g, bill = self.g, self.discounted(seats, percent, channel="box_office")
        body = g.counter(buyer, *seats, tender="card", name=buyer.name)
        body |= {"discount_percent": percent} if percent else {}
        body |= {"payment_method": g.save_card(buyer)} if trouble else {}
        order = self._insist(
            g.manager if percent else self.clerk, "/api/staff/sales", body, trouble
        )
        self.owe(buyer.email, bill.total)
        return _delivered(Sale(buyer, order, bill, ""), "paid")

    def book(self, partner: Caller, guest: Caller, seats: list[Tier], fee: bool = True) -> str:
        """Returns the booking's path."""
        body = self.g.booking(guest, seats[0], len(seats), name=guest.name)
        booking = partner.do("/v1/bookings", **body)
        self.owe(guest.email, self.g.bill(*seats, channel="partner", fee=fee).total)
        check("the booking", booking, state="OK")
        return f"/v1/bookings/{body['ref']}"

    def give_back(self, sale: Sale, count: int = 1, amount: int | None = None) -> None:
        """The buyer returns the first tickets, for the usual amount unless another is given."""
        usual = sum(map(self.tariff.returned, sale.bill.tickets[:count]))
        sale.buyer.do(f"{sale.path}/returns", tickets=sale.tickets[:count])
        self.owe(sale.buyer.email, -(usual if amount is None else amount))

    def cancel(self, sale: Sale, paid: int | None = None) -> None:
        self.g.manager.do(f"{sale.staff_path}/cancel")
        self.owe(sale.buyer.email, -(sale.total if paid is None else paid))

    def last_charge(self, buyer: Caller) -> str:
        customers = self.g.objects("customer", email=buyer.email)
        charges = customers and self.g.objects("charge", customer=customers[0]["id"])
        expect(unless(charges, "the buyer's Customer has no charge"))
        return str(charges[0]["id"])

    def _insist(self, caller: Caller, route: str, body: Json, trouble: Trouble | None) -> Json:
        if trouble:
            trouble(partial(caller.send, route, **body))
            self.g.network.mend()
        return caller.do(route, **body)


def _delivered(sale: Sale, status: str) -> Sale:
    check("the order", sale.order, status=status)
    same("the number of tickets", len(sale.tickets), len(sale.bill.tickets))
    return sale
