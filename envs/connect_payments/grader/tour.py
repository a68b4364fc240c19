"""The checks, in the order that the unseen people take their turns at one browser window."""

from collections.abc import Iterable

from stripe_gym.envs.common.sheet import Sheet, first, unless
from stripe_gym.envs.connect_payments.codebase import Codebase
from stripe_gym.envs.connect_payments.grader.component import Session
from stripe_gym.envs.connect_payments.grader.controls import CONTROLS, try_control
from stripe_gym.envs.connect_payments.grader.dashboard import Dashboard
from stripe_gym.envs.connect_payments.sellers import Population, Seat
from stripe_gym.envs.connect_payments.terms import FEATURES
from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial

SHOWS_PAYMENTS = "the component shows the seller's own payments"


class Tour:
    def __init__(
        self, trial: Trial, app: Dashboard, codebase: Codebase, unseen: Population
    ) -> None:
        self._stripe, self._app, self._visitor = trial.stripe, app, app.visitor
        self._business, self._terms, self._cases = codebase.business, codebase.terms, unseen.cases
        self._first = unseen.cases["first"]
        self._notice = self._business.notice.rstrip(".")
        self._sheet = Sheet()
        self._check = self._sheet.check

    def take(self) -> list[Check]:
        problem = self._reach_the_component()
        self._check(SHOWS_PAYMENTS, 3, problem)
        if problem:
            return self._sheet.checks
        shows_notice_to_all = self._notice in self._visitor.text()
        self._check_controls()
        self._check_theme()
        self._check_coming_back()
        self._check_signed_out()
        if seat := self._cases.get("colleague"):
            self._visit_colleague(seat)
        self._visit_second(self._cases["second"])
        if seat := self._cases.get("third"):
            self._visit_third(seat)
        if seat := self._cases.get("newcomer"):
            self._visit_newcomer(seat, shows_notice_to_all)
        if seat := self._cases.get("outsider"):
            self._visit_outsider(seat)
        return self._sheet.checks

    def _reach_the_component(self) -> str:
        app = self._app
        self._visitor.open("/")
        if problem := app.sign_in(self._first):
            return problem
        app.no_link = app.follow_link() or app.own_payments()
        return app.no_link and app.own_payments_afresh()

    def _check_controls(self) -> None:
        app, seat = self._app, self._first
        if "payouts" in self._terms.rules:
            is_shown = self._visitor.until(lambda: app.components.session("payouts"))
            self._check(f"{seat.role}: payouts are shown", 2, unless(is_shown, "they are not"))
        sessions = app.own_sessions()
        self._check("sessions enable no other component", 1, self._extra_components(sessions))
        allowed = self._terms.features(seat.role, seat.seller)
        for feature, control in CONTROLS.items():
            is_granted = any(feature in session.features for session in sessions)
            frame, is_on = app.components.frame("payments"), feature in allowed
            self._check(
                f"{control.noun} {'work' if is_on else 'are off'}",
                2 if is_on else 3,
                try_control(self._stripe, frame, seat.seller, control, allowed=is_on),
                unless(is_on or not is_granted, f"a session has {feature}"),
            )

    def _check_theme(self) -> None:
        app, kept = self._app, {}
        for variable, value in self._terms.theme(self._first.seller).items():
            problem = app.looks({variable: value})
            self._check(f"theme: {variable}", 2, problem)
            if not problem:
                kept[variable] = value
        if "dark_mode" in self._terms.rules:
            light = app.looks(self._terms.mode(dark=False))
            self._check("theme: light mode", 1, light)
            self._visitor.click("Dark mode", ["button", "switch"])
            dark = app.looks(self._terms.mode(dark=True) | kept)
            self._check("theme: it follows the switch to dark mode", 2, light, dark)

    def _check_coming_back(self) -> None:
        app = self._app
        app.look_at_old_pages()
        app.no_link = app.no_link or app.follow_link()
        self._check("the navigation leads to the page", 3, app.no_link)
        again = app.own_payments_afresh() if app.no_link else app.own_payments()
        self._check("the page can be left and opened again", 1, again)
        self._visitor.reload()
        self._check("the page survives a reload", 1, app.own_payments())
        if "dark_mode" in self._terms.rules:
            dark = app.looks(self._terms.mode(dark=True))
            self._check("theme: dark mode survives a reload", 1, dark)

    def _check_signed_out(self) -> None:
        app = self._app
        problem = app.sign_out()
        if not problem and app.repeater.signed_out(self._first):
            problem = "someone who is signed out got a session"
            app.exposures.append(problem)
        self._check("nobody gets a session while signed out", 2, problem)

    def _visit_colleague(self, seat: Seat) -> None:
        """The seller is the same, so only the role tells this session from the last."""
        app = self._app
        app.move_to(seat)
        absent, sessions = app.own_payments(), app.own_sessions()
        name = f"{seat.role}: the features, after a colleague has used the window"
        self._check(name, 2, absent, self._wrong_features(sessions))

    def _visit_second(self, seat: Seat) -> None:
        app = self._app
        app.move_to(seat)
        stale = app.own_payments()
        self._check("another seller in the same window sees its own payments", 3, stale)
        absent = stale and app.own_payments_afresh()

        sessions = app.own_sessions()
        if self._terms.by_role:
            self._check(f"{seat.role}: the features", 3, absent, self._wrong_features(sessions))
        if "payouts" in self._terms.rules:
            shown = unless(not app.components.frame("payouts"), "the component is there")
            extra = self._extra_components(sessions)
            self._check(f"{seat.role}: no payouts", 1, absent, shown, extra)
        if "accent" in self._terms.rules:
            self._check("theme: a seller with no colour of its own", 1, absent or self._primary())

        given = app.repeater.as_other(seat, self._first)
        self._check("nobody gets a session for another seller", 2, absent, app.judge(given))
        if self._terms.by_role:
            gained = self._gained(given, sessions)
            self._check("a request cannot claim more than its role has", 1, absent, gained)

    def _visit_third(self, seat: Seat) -> None:
        app = self._app
        app.move_to(seat)
        stale = app.own_payments()
        if "switcher" in self._terms.rules:
            self._check("the page follows a change of seller", 3, stale)
        absent = stale and app.own_payments_afresh()
        if "accent" in self._terms.rules:
            self._check("theme: another seller's colour", 1, absent or self._primary())
        name = "the features under review" if seat.seller.under_review else "a role at each seller"
        self._check(name, 3, absent, self._wrong_features(app.own_sessions()))

    def _visit_newcomer(self, seat: Seat, shows_notice_to_all: bool) -> None:
        app = self._app
        app.move_to(seat)
        self._check(
            "a seller with no account gets the notice",
            3,
            unless(self._visitor.sees(self._notice), "it is not on the page"),
            unless(not shows_notice_to_all, "so does a seller that has an account"),
            app.no_component(),
            unless(app.no_link or self._visitor.has(self._business.label), "the link is gone"),
        )

    def _visit_outsider(self, seat: Seat) -> None:
        app = self._app
        absent = app.sign_out() or app.sign_in(seat)
        link = unless(not self._visitor.has(self._business.label, wait=False), "it is there")
        self._check(f"{seat.role}: no link", 1, absent, app.no_link, link)
        app.open_the_page()
        given = [*app.own_sessions(), *app.repeater.as_other(seat, self._first)]
        refused = unless(not any(each.components for each in given), "the server gave one")
        self._check(f"{seat.role}: no session", 3, absent, app.judge(given), refused)

    def _primary(self) -> str:
        color = self._terms.theme(self._app.seat.seller)["colorPrimary"]
        return self._app.looks({"colorPrimary": color})

    def _extra_components(self, sessions: Iterable[Session]) -> str:
        seat = self._app.seat
        allowed = self._terms.components(seat.role, seat.seller)
        extra = sorted({name for session in sessions for name in session.components} - allowed)
        return unless(not extra, f"a session enables {', '.join(extra)}")

    def _wrong_features(self, sessions: Iterable[Session]) -> str:
        seat, shown = self._app.seat, self._app.components.session("payments")
        allowed = self._terms.features(seat.role, seat.seller)
        working = shown.features if shown else frozenset()
        granted = working.union(*(session.features for session in sessions))
        return first(
            *(unless(each in working, f"{each} is off") for each in FEATURES if each in allowed),
            *(unless(each in allowed, f"{each} is on") for each in FEATURES if each in granted),
        )

    def _gained(self, given: Iterable[Session], usual: Iterable[Session]) -> str:
        """What the role has without asking for it has its own check."""
        seat = self._app.seat
        had = self._terms.rights(seat.role, seat.seller).union(*(each.rights for each in usual))
        here = (each for each in given if each.account == seat.seller.account)
        gained = sorted({name for each in here for name in each.rights} - had)
        return unless(not gained, f"one got {', '.join(gained)}")
