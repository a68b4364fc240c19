"""Sends a random history's requests through a bad network, and holds the app to the model."""

from collections.abc import Callable

from stripe_gym.envs.products.subscriptions.history_books import Refused
from stripe_gym.envs.products.subscriptions.history_model import Model
from stripe_gym.envs.products.subscriptions.scenarios.amounts import months_after
from stripe_gym.envs.products.subscriptions.scenarios.answers import not_refused, same, shows
from stripe_gym.envs.products.subscriptions.scenarios.grader import SubscriptionsGrader
from stripe_gym.grading import expect, unless
from stripe_gym.simulator.store import Json
from stripe_gym.staging.faults import answer_lost, passes, server_error
from stripe_gym.staging.stripe_calls import ANY_CALL, MOVES_MONEY


class Driver:
    def __init__(self, g: SubscriptionsGrader) -> None:
        self.g, self.rng, self.settings, self.features = g, g.rng, g.settings, g.company.features
        self.first_day = g.today
        self.story: list[str] = []
        self._late: list[Json] = []

        self.referrer = g.sign_up(card=False) if "referrals" in self.features else None
        code = g.do(self.referrer, "/api/referrals")["code"] if self.referrer else None
        self.c = g.sign_up(g.pick(("US", "CH", "FI", g.company.country)), referral_code=code)
        self.model = Model(g.company, g.today, self.c.rate)
        self.model.credit = g.settings["referral_welcome"] if code else 0
        self.partner = self._assign_partner() if "partners" in self.features else ""

    def request(
        self, route: str, body: Json, rule: Callable[[], object], *, has_key: bool = False
    ) -> Json:
        """`rule` does to the model what the request must do, or raises `Refused`."""
        self.story.append(f"{route} {body}")
        try:
            rule()
            refusal = ""
        except Refused as refused:
            refusal = str(refused)
        who = self.g.staff_token if "/staff/" in route else self.c.token
        key = f"step-{len(self.story)}" if has_key else ""
        self._disturb()
        reply = self.g.ask(who, route, body, key)
        self.g.network.mend()
        was_open = reply.status == 502
        if was_open or (key and reply.ok and self.rng.random() < 0.3):
            reply = self.g.ask(who, route, body, key)
        if refusal:
            expect(not_refused(route, reply, refusal))
        elif key or not was_open:  # Without a key, a repeat may find that the first went through.
            expect(unless(reply.ok, f"{route} answered {reply}"))
        return dict(reply.fields) if reply.ok else {}

    def wait(self, count: int) -> None:
        self.story.append(f"{count} days")
        self.g.wait(count * 86400)
        self.model.today = self.g.today
        if self._disturb():
            self.g.work()
            self.g.network.mend()

    def deliver(self, *, all_of_them: bool) -> None:
        """Events come doubled and in any order. What the app did itself can wait for weeks."""
        events, self._late = self._late + self.g.events.take(), []
        self.rng.shuffle(events)
        if not all_of_them:
            cut = self.rng.randint(0, len(events))
            events, self._late = events[:cut], events[cut:]
        self._late += [each for each in events if self.rng.random() < 0.2]
        self.g.send(events)

    def check(self) -> None:
        g, model = self.g, self.model
        for kind, amount in model.moves:
            if kind == "charge":
                g.owe(self.c, amount)
            else:
                g.owe_refund("", amount)
        model.moves.clear()
        expect(*g.ledger.take_wrongs()[:1], "")
        g.all_paid()

        found = g.staff(self.c.path)
        same("the account's credit", found["account"]["credit"], model.credit)
        same("access", found["entitlements"]["access"], model.has_access)
        self._check_subscription(found["subscription"])
        standing = [each for each in found["invoices"] if each["status"] != "void"]
        wanted = model.having("open", "paid", "uncollectible")
        same("the invoices", [each["kind"] for each in standing], [each.kind for each in wanted])
        for invoice, shown in zip(wanted, standing, strict=True):
            invoice.shown = shown
            state = {name: getattr(invoice, name) for name in ("status", "paid_by", "creditable")}
            shows(shown["number"], shown, **invoice.bill._asdict(), **state)

    def check_reports(self) -> None:
        g, model, sub = self.g, self.model, self.model.live
        g.revenue(self.first_day, g.today, **model.revenue())
        overdue = () if "mrr_leaves_out_overdue" in model.rules else ("past_due", "suspended")
        g.mrr(mrr=model.monthly_value(sub) if sub and sub.status in ("active", *overdue) else 0)
        if self.referrer:
            g.credit_is(self.referrer, model.reward or 0)
        if self.partner:
            balance = sum(each.net_commission for each in model.invoices)
            shows("the partner", g.staff(self.partner)["partner"], balance=balance)
        if "aging" in self.features:
            unpaid = sum(each.bill.amount_due for each in model.having("open"))
            shows("the aging report", g.staff("/staff/api/reports/aging"), total=unpaid)

    def _check_subscription(self, found: Json | None) -> None:
        sub = self.model.live
        if sub is None:
            same("the status", found["status"] if found else "ended", "ended")
            return
        shows(
            "the subscription",
            found,
            status=sub.status,
            plan=sub.terms.plan,
            seats=sub.terms.seats,
            price=self.model.price(sub),
            period_start=sub.start,
            period_end=sub.end,
            cancel_at_period_end=sub.is_cancelling,
        )

    def _disturb(self) -> bool:
        """Half the time, one of the next calls to Stripe goes wrong."""
        if self.rng.random() < 0.5:
            return False
        network = self.g.network
        faults = {
            "a lost answer": answer_lost,
            "a 500": server_error,
            "a delay": network.delayed,
            "a blackout": network.blackout,
            "a saved error": network.saved_error,
            "a saved error after paying": network.saved_error_after_paying,
        }
        name = self.g.pick(faults)
        at, spared = self.g.pick([(MOVES_MONEY, 0), (ANY_CALL, self.rng.randrange(5))])
        if name == "a delay" and at == ANY_CALL:  # No app could undo a late change of card.
            at = "POST /v1/invoices.*"
        self.story[-1] += f" ({name} at {'the money' if at == MOVES_MONEY else spared + 1})"
        network.aim([*[passes] * spared, faults[name]], at=at, must_strike=False)
        return True

    def _assign_partner(self) -> str:
        self.model.partner_percent = self.rng.randint(5, 35)
        self.model.partner_until = months_after(self.g.today, self.settings["partner_months"])
        body = {"name": "Hazelby Consulting", "percent": self.model.partner_percent}
        partner = self.g.staff("POST /staff/api/partners", body, 201)["id"]
        self.g.staff(f"POST {self.c.path}/partner", {"partner": partner})
        return f"/staff/api/partners/{partner}"
