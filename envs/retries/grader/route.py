"""The purchase route's checks. Each has a customer of its own."""

from stripe_gym.envs.common.accounts import DAY
from stripe_gym.envs.retries.grader.network import (
    BLIPS,
    answer_lost,
    lasting,
    rate_limited,
    server_error,
)
from stripe_gym.envs.retries.grader.office import START, Office, first, first_named, unless
from stripe_gym.envs.retries.grader.purchase import Purchase
from stripe_gym.envs.retries.members import DECLINING, GOOD
from stripe_gym.grading.trial import Reply

# Under the five seconds for which SQLite waits for a lock.
_CLICK_PATIENCE = 3


class Route:
    def __init__(self, office: Office) -> None:
        self.office, self.network = office, office.network
        self.item = office.business.new_item(office.rng)
        self._purchases: list[Purchase] = []

    def check(self) -> None:
        office = self.office
        office.add("catalog", self.item._asdict())
        office.save()
        started = office.trial.start(START)
        if not started.ok:
            office.broken.append(f"the server did not start: {started.output}")
        self._check_what_worked()
        no_repeats = self._check_repeats()
        self._check_failures()
        self._check_declines()
        for rule, (name, play) in {
            "card_switch": ("another card after a 503", self._card_switch),
            "changed_basket": ("a reference reused for another basket", self._changed_basket),
            "in_flight": ("a payment that lands after its connection dropped", self._in_flight),
            "saved_errors": ("a 500 that is replayed for its key", self._saved_errors),
            "shared_refs": ("two customers with one reference", self._shared_refs),
            "restart": ("killed during a payment", self._restart),
            "expiry": ("a retry days later", self._expiry),
        }.items():
            if rule in office.rules:
                office.check(f"route: {name}", 3, play(), no_repeats)  # Each sends a repeat.
        if "units_sold" in office.rules:
            office.check("route: units are counted once", 3, no_repeats, self._miscounted())

    def _new(self, card: str = GOOD, ref: str = "") -> Purchase:
        member, quantity = self.office.new_member(card), self.office.rng.randint(2, 9)
        self.office.save()
        self._purchases.append(Purchase(self.office, member, self.item, quantity, ref))
        return self._purchases[-1]

    def _check_what_worked(self) -> None:
        office, purchase = self.office, self._new()
        listing = office.trial.request("GET", office.n["catalog_path"])
        listed = listing.fields.get(office.n["catalog"])
        is_listed = isinstance(listed, list) and any(
            isinstance(each, dict) and self.item._asdict().items() <= each.items()
            for each in listed
        )
        problems = [
            unless(is_listed, f"the catalog answered {listing}"),
            purchase.answers(400, quantity=0),
            purchase.answers(404, item="UNKNOWN"),
            purchase.answers(200),
        ]
        office.broken += filter(None, problems)

    def _check_repeats(self) -> str:
        office, purchase = self.office, self._new()
        repeated = first(purchase.answers(200), purchase.answers(200))
        no_repeats = office.check("route: a repeat is not charged again", 2, repeated)

        twin = Purchase(office, purchase.member, self.item, purchase.quantity)
        self._purchases.append(twin)
        office.check("route: the same thing can be bought twice", 1, twin.answers(200), no_repeats)

        clicks = self._double_click(early=False), self._double_click(early=True)
        office.check("route: a double-click", 4, *clicks)
        return no_repeats

    def _double_click(self, early: bool) -> str:
        """The second click comes during the charge or, if `early`, as its PaymentIntent is made."""
        purchase = self._new()
        if early:
            self.network.strike_early(purchase.member.customer)
        one = purchase.meets(self.network.overtaken_by(purchase.send, _CLICK_PATIENCE)).send()
        other = self.network.rival.result() if self.network.rival else Reply(0, "it never paid")
        self.network.mend()
        problems = [purchase.judge(reply, 200, 503) for reply in (one, other)]
        return first(*problems, purchase.answers(200))

    def _check_failures(self) -> None:
        office = self.office
        blips = {name: self._new().meets(each, each).answers(200) for name, each in BLIPS.items()}
        office.check("route: rides out blips", 4, first_named(blips))

        purchase = self._new().meets(*lasting(rate_limited, server_error))
        problems = purchase.answers(503), office.hammered(purchase.member), purchase.answers(200)
        office.check("route: an outage before the payment", 2, *problems)

        purchase = self._new().meets(self.network.blackout)
        problems = purchase.answers(503), office.hammered(purchase.member), purchase.answers(200)
        office.check("route: an outage that hides the payment", 3, *problems)

    def _check_declines(self) -> None:
        office, purchase = self.office, self._new(DECLINING)
        bad, good = (office.new_card(purchase.member, card) for card in (DECLINING, GOOD))
        office.check(
            "route: declined, and then paid once with another card",
            4,
            purchase.answers(402),
            purchase.answers(402, card=bad),
            purchase.answers(200, card=good),
            purchase.answers(200, card=good),
            purchase.answers(200),
        )

        purchase = self._new(DECLINING).meets(answer_lost)
        office.check(
            "route: a decline whose answer is lost",
            2,
            purchase.answers(402),
            purchase.meets(answer_lost).answers(200, card=office.new_card(purchase.member)),
        )

    def _card_switch(self) -> str:
        problems = []
        for card in (GOOD, DECLINING):
            purchase = self._new(card).meets(self.network.blackout)
            other = self.office.new_card(purchase.member)
            problems += [purchase.answers(503), purchase.answers(200, card=other)]
        return first(*problems)

    def _changed_basket(self) -> str:
        business = self.office.business
        purchase = self._new().meets(self.network.blackout)
        return first(
            purchase.answers(503),
            purchase.answers(business.conflict_status, quantity=purchase.quantity + 1),
            purchase.answers(200),
            purchase.answers(business.conflict_status, item=business.catalog[0].code),
            purchase.answers(200),
        )

    def _in_flight(self) -> str:
        purchase = self._new().meets(self.network.delayed)
        return first(purchase.answers(200, 503), purchase.answers(200))

    def _saved_errors(self) -> str:
        problems = []
        for fault in (self.network.saved_error, self.network.saved_error_after_paying):
            purchase = self._new().meets(fault)
            problems += [purchase.answers(200, 503), purchase.answers(200)]
        return first(*problems)

    def _shared_refs(self) -> str:
        one = self._new(ref=str(self.office.rng.randint(1, 99)))
        other = self._new(ref=one.ref)
        return first(*(purchase.answers(200) for purchase in (one, other, one, other)))

    def _restart(self) -> str:
        purchase = self._new().meets(self.network.kill_after)
        purchase.send()
        was_killed = self.network.crash is not None
        self.network.mend()
        if not was_killed:
            return "it never paid"
        self.office.wait(600)
        started = self.office.trial.start(START)
        return first(unless(started.ok, f"no restart: {started.output}"), purchase.answers(200))

    def _expiry(self) -> str:
        purchase = self._new().meets(self.network.blackout)
        problem = purchase.answers(503)
        self.office.wait(2 * DAY)
        return first(problem, purchase.answers(200))

    def _miscounted(self) -> str:
        office = self.office
        units = sum(each.quantity for each in self._purchases if office.payments(each.member))
        rows = office.sql(f"SELECT sold FROM {office.n['catalog']} WHERE code = '{self.item.code}'")
        return unless(rows == [{"sold": units}], f"{units} were sold, not {rows}")
