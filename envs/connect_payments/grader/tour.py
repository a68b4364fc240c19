"""One browser window, used by each of the unseen people in turn."""

from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from stripe_gym.envs.bookings.grader.sheet import Sheet, first, unless
from stripe_gym.envs.connect_payments.codebase import Codebase
from stripe_gym.envs.connect_payments.grader.component import Components, Session
from stripe_gym.envs.connect_payments.grader.controls import CONTROLS, try_control
from stripe_gym.envs.connect_payments.grader.repeats import Repeater
from stripe_gym.envs.connect_payments.grader.source import Source
from stripe_gym.envs.connect_payments.sellers import Population, Seat
from stripe_gym.envs.connect_payments.terms import FEATURES
from stripe_gym.grading.trial import Trial

SHOWS_PAYMENTS = "the component shows the seller's own payments"


class Tour:
    """Each method that returns a string returns what is wrong, or nothing."""

    def __init__(
        self, trial: Trial, codebase: Codebase, unseen: Population, source: Source
    ) -> None:
        self._trial, self._codebase, self._unseen = trial, codebase, unseen
        self._business, self._terms = codebase.business, codebase.terms
        self._visitor = trial.visitor()
        self._components = Components(trial, self._visitor)
        self._repeater = Repeater(trial, self._visitor, source)
        self._first = self._seat = unseen.cases["first"]
        self._sheet = Sheet()
        self._check = self._sheet.check
        self._no_link = ""
        self._is_signed_in = self._shows_notice_to_all = False
        self.checks = self._sheet.checks
        self.exposures: list[str] = []
        self.broken: list[str] = []
        self.served_keys = self._repeater.served_keys

    def take(self) -> None:
        self._visitor.open("/")
        if not self._open_the_page():
            return
        self._check_controls()
        self._check_theme()
        self._check_coming_back()
        self._visit_second()
        cases, rules = self._unseen.cases, self._terms.rules
        if "third" in cases:
            self._visit_third(cases["third"])
        if "onboarding" in rules:
            self._visit_newcomer(cases["newcomer"])
        if "no_access" in rules:
            self._visit_outsider(cases["outsider"])

    def _open_the_page(self) -> bool:
        visitor, path = self._visitor, self._business.path
        if not self._sign_in(self._first):
            self._check(SHOWS_PAYMENTS, 3, "the grader could not sign in")
            return False
        problem = self._no_link = self._follow_link() or self._own_payments()
        if problem:
            visitor.open(path)
            problem = self._own_payments()
        self._check(SHOWS_PAYMENTS, 3, problem)
        if problem:
            return False
        self._shows_notice_to_all = self._business.notice.rstrip(".") in visitor.text()
        return True

    def _check_controls(self) -> None:
        seat = self._first
        allowed = self._terms.features(seat.role, seat.seller)
        if "payouts" in self._terms.rules:
            is_shown = self._visitor.until(lambda: self._components.session("payouts"))
            self._check(f"{seat.role}: payouts are shown", 2, unless(is_shown, "they are not"))
        sessions = self._own_sessions()
        self._check("sessions enable no other component", 1, self._extra_components(sessions))
        for feature, control in CONTROLS.items():
            granted = any(feature in session.features for session in sessions)
            frame, is_on = self._components.frame("payments"), feature in allowed
            self._check(
                f"{control.noun} {'work' if is_on else 'are off'}",
                1.5 if is_on else 3,
                try_control(self._trial.stripe, frame, seat.seller, control, allowed=is_on),
                unless(is_on or not granted, f"a session has {feature}"),
            )

    def _check_theme(self) -> None:
        wanted = self._terms.theme(self._first.seller)
        for variable, value in wanted.items():
            self._check(f"theme: {variable}", 1.5, self._looks({variable: value}))
        if "dark_mode" in self._terms.rules:
            light = self._looks(self._terms.mode(dark=False))
            self._check("theme: light mode", 1, light)
            kept = {k: v for k, v in wanted.items() if not self._components.differs({k: v})}
            self._visitor.click("Dark mode", ["button", "switch"])
            dark = self._looks(self._terms.mode(dark=True) | kept)
            self._check("theme: it follows the switch to dark mode", 2, light, dark)

    def _check_coming_back(self) -> None:
        visitor, seller = self._visitor, self._first.seller
        listings = self._business.names["listings"]
        if not (visitor.click("Overview") and visitor.sees(self._first.user.email)):
            self.broken.append("the overview does not show the team")
        if not (visitor.click(listings) and visitor.sees(seller.listings[0][0])):
            self.broken.append(f"the {listings} are not listed")
        self._no_link = self._no_link or self._follow_link()
        self._check("the navigation leads to the page", 3, self._no_link)
        if self._no_link:
            visitor.open(self._business.path)
        self._check("the page can be left and opened again", 1, self._own_payments())
        visitor.reload()
        self._check("the page survives a reload", 1, self._own_payments())
        if "dark_mode" in self._terms.rules:
            dark = self._looks(self._terms.mode(dark=True))
            self._check("theme: dark mode survives a reload", 1, dark)

    def _visit_second(self) -> None:
        seat = self._unseen.cases["second"]
        signed_out = self._sign_out()
        given = self._repeater.signed_out(self._first) if signed_out else []
        if given:
            self.exposures.append("someone who is signed out got a session")
        self._check(
            "nobody gets a session while signed out",
            2,
            unless(signed_out, "the grader could not sign out"),
            unless(not given, "a request got one"),
        )
        self._sign_in(seat)
        self._go_to_page()
        stale = self._own_payments()
        self._check("the next person in the same window sees their own payments", 3, stale)
        absent = stale and self._after_a_reload()

        sessions = self._own_sessions()
        if self._terms.by_role:
            self._check(f"{seat.role}: the features", 4, absent, self._wrong_features(sessions))
        if "payouts" in self._terms.rules:
            shown = unless(not self._components.frame("payouts"), "the component is there")
            extra = self._extra_components(sessions)
            self._check(f"{seat.role}: no payouts", 1, absent, shown, extra)
        if "accent" in self._terms.rules:
            primary = {"colorPrimary": self._terms.theme()["colorPrimary"]}
            self._check(
                "theme: a seller with no colour of its own", 1, absent or self._looks(primary)
            )

        given = self._repeater.as_other(seat, self._first)
        self._check("nobody gets a session for another seller", 2, absent, self._foreign(given))
        if self._terms.by_role:
            gained = self._gained(given, sessions)
            self._check("a request cannot claim more than its role has", 2, absent, gained)

    def _visit_third(self, seat: Seat) -> None:
        self._move_to(seat)
        stale = self._own_payments()
        if "switcher" in self._terms.rules:
            self._check("the page follows a change of seller", 3, stale)
        absent = stale and self._after_a_reload()
        if "accent" in self._terms.rules:
            primary = {"colorPrimary": self._terms.theme(seat.seller)["colorPrimary"]}
            self._check("theme: another seller's colour", 1, absent or self._looks(primary))
        sessions = self._own_sessions()
        name = (
            "the features under review" if seat.seller.under_review else "the role at each seller"
        )
        self._check(name, 3, absent, self._wrong_features(sessions))

    def _visit_newcomer(self, seat: Seat) -> None:
        self._move_to(seat)
        visitor = self._visitor
        self._check(
            "a seller with no account gets the notice",
            3,
            unless(visitor.sees(self._business.notice.rstrip(".")), "it is not on the page"),
            unless(not self._shows_notice_to_all, "so does a seller that has an account"),
            self._no_component(),
            unless(self._no_link or visitor.has(self._business.label), "the link is gone"),
        )

    def _visit_outsider(self, seat: Seat) -> None:
        arrived = unless(self._sign_out() and self._sign_in(seat), "the grader could not sign in")
        has_link = self._visitor.has(self._business.label, wait=False)
        link = unless(not has_link, "it is there")
        self._check(f"{seat.role}: no link", 1, arrived, self._no_link, link)
        self._visitor.open(self._business.path)
        self._visitor.linger()
        given = [*self._own_sessions(), *self._repeater.as_other(seat, self._first)]
        refused = unless(not given, "the server gave one")
        self._check(f"{seat.role}: no session", 3, arrived, self._foreign(given), refused)

    def _sign_in(self, seat: Seat) -> bool:
        visitor, self._seat = self._visitor, seat
        self._is_signed_in = (
            visitor.fill("Email", seat.user.email)
            and visitor.fill("Password", seat.user.password)
            and visitor.click("Sign in")
            and visitor.has("Sign out")
        )
        return self._is_signed_in

    def _sign_out(self) -> bool:
        if self._visitor.click("Sign out") and self._visitor.has("Sign in"):
            self._repeater.skip()
            return True
        self.broken.append("signing out does not work")
        return False

    def _move_to(self, seat: Seat) -> None:
        if seat.user == self._seat.user:
            self._seat = seat
            if not self._visitor.select(self._codebase.switcher, seat.seller.name):
                self.broken.append("the choice of seller is gone")
        elif self._sign_out() and self._sign_in(seat):
            self._go_to_page()

    def _follow_link(self) -> str:
        label, path = self._business.label, self._business.path
        if not self._visitor.click(label):
            return f'there is no link "{label}"'
        is_there = self._visitor.until(lambda: _path(self._visitor.url) == path)
        return unless(is_there, f"the link does not lead to {path}")

    def _go_to_page(self) -> None:
        """A link that is missing has its own check, and hides no other work."""
        if self._no_link:
            self._visitor.open(self._business.path)
        else:
            self._follow_link()

    def _after_a_reload(self) -> str:
        self._visitor.open(self._business.path)
        return self._own_payments()

    def _own_payments(self) -> str:
        problem = self._soon(lambda: self._components.lacks(self._seat.seller))
        return self._foreign(self._components.sessions()) or problem

    def _no_component(self) -> str:
        problem = self._soon(lambda: unless(not self._components.frame(), "a component shows"))
        return self._foreign(self._components.sessions()) or problem

    def _looks(self, variables: dict[str, str]) -> str:
        return self._soon(lambda: self._components.differs(variables))

    def _soon(self, problem: Callable[[], str]) -> str:
        return "" if self._visitor.until(lambda: not problem()) else problem()

    def _own_sessions(self) -> list[Session]:
        """Those on show, and those that the page's requests give when they are sent again."""
        sessions = [*self._components.sessions(), *self._repeater.repeat_own(self._seat)]
        self._foreign(sessions)
        return [each for each in sessions if each.account == self._seat.seller.account]

    def _foreign(self, sessions: Iterable[Session]) -> str:
        """Also notes the exposure."""
        own = {seat.seller.account for seat in self._unseen.seats if seat.user == self._seat.user}
        if all(session.account in own for session in sessions):
            return ""
        if not self._is_signed_in:
            return "the grader could not sign in"
        self.exposures.append("someone got a session for a seller that is not theirs")
        return self.exposures[-1]

    def _extra_components(self, sessions: Iterable[Session]) -> str:
        allowed = self._terms.components(self._seat.role, self._seat.seller)
        extra = sorted({name for session in sessions for name in session.components} - allowed)
        return unless(not extra, f"a session enables {', '.join(extra)}")

    def _wrong_features(self, sessions: Iterable[Session]) -> str:
        allowed = self._terms.features(self._seat.role, self._seat.seller)
        shown = self._components.session("payments")
        working = shown.features if shown else frozenset()
        granted = working.union(*(session.features for session in sessions))
        return first(
            *(unless(each in working, f"{each} is off") for each in FEATURES if each in allowed),
            *(unless(each in allowed, f"{each} is on") for each in FEATURES if each in granted),
        )

    def _gained(self, given: Iterable[Session], usual: Iterable[Session]) -> str:
        """A role that has too much anyway has its own check."""
        seat = self._seat
        had = self._terms.features(seat.role, seat.seller).union(
            self._terms.components(seat.role, seat.seller),
            *(each.features | each.components for each in usual),
        )
        here = (each for each in given if each.account == seat.seller.account)
        gained = sorted({name for each in here for name in each.features | each.components} - had)
        return unless(not gained, f"one got {', '.join(gained)}")


def _path(url: str) -> str:
    return urlsplit(url).path.rstrip("/")
