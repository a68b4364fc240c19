"""The dashboard in one browser window, and the harm that is seen there."""

from collections.abc import Callable, Iterable, Mapping
from urllib.parse import urlsplit

from stripe_gym.envs.common.sheet import unless
from stripe_gym.envs.connect_payments.codebase import Codebase
from stripe_gym.envs.connect_payments.grader.component import Components, Session
from stripe_gym.envs.connect_payments.grader.repeats import Repeater
from stripe_gym.envs.connect_payments.grader.source import Source
from stripe_gym.envs.connect_payments.sellers import Population, Seat
from stripe_gym.grading.trial import Trial


class Dashboard:
    """Each method that returns a string returns what is wrong, or nothing."""

    def __init__(
        self, trial: Trial, codebase: Codebase, unseen: Population, source: Source
    ) -> None:
        self.visitor = trial.visitor()
        self.components = Components(trial, self.visitor)
        self.repeater = Repeater(trial, self.visitor, source)
        self.seat = unseen.cases["first"]  # Whose turn it is.
        self.no_link = ""
        self.exposures: list[str] = []
        self.excesses: list[str] = []
        self.broken: list[str] = []
        self._codebase, self._business, self._seats = codebase, codebase.business, unseen.seats
        self._is_signed_in = False

    def sign_in(self, seat: Seat) -> str:
        visitor, self.seat = self.visitor, seat
        self._is_signed_in = (
            visitor.fill("Email", seat.user.email)
            and visitor.fill("Password", seat.user.password)
            and visitor.click("Sign in")
            and visitor.has("Sign out")
        )
        return unless(self._is_signed_in, "the grader could not sign in")

    def sign_out(self) -> str:
        if self.visitor.click("Sign out") and self.visitor.has("Sign in"):
            self.repeater.skip()
            self._is_signed_in = False
            return ""
        self.broken.append("signing out does not work")
        return self.broken[-1]

    def move_to(self, seat: Seat) -> None:
        """Ends on the new page. It reloads nothing, so what the last seat left is still there."""
        if seat.user == self.seat.user:
            self.seat = seat
            if not self.visitor.select(self._codebase.switcher, seat.seller.name):
                self.broken.append("the choice of seller is gone")
            return
        if self._is_signed_in:
            self.sign_out()
        self.sign_in(seat)
        # A link that is missing has its own check, and hides no other work.
        if self.no_link or self.follow_link():
            self.open_the_page()

    def follow_link(self) -> str:
        label, path = self._business.label, self._business.path
        if not self.visitor.click(label):
            return f'there is no link "{label}"'
        is_there = self.visitor.until(lambda: urlsplit(self.visitor.url).path.rstrip("/") == path)
        return unless(is_there, f"the link does not lead to {path}")

    def open_the_page(self) -> None:
        self.visitor.open(self._business.path)

    def look_at_old_pages(self) -> None:
        visitor, listings = self.visitor, self._business.names["listings"]
        if not (visitor.click("Overview") and visitor.sees(self.seat.user.email)):
            self.broken.append("the overview does not show the team")
        if not (visitor.click(listings) and visitor.sees(self.seat.seller.listings[0][0])):
            self.broken.append(f"the {listings} are not listed")

    def own_payments(self) -> str:
        problem = self._soon(lambda: self.components.lacks(self.seat.seller))
        return self.judge(self.components.sessions()) or problem

    def own_payments_afresh(self) -> str:
        self.open_the_page()
        return self.own_payments()

    def no_component(self) -> str:
        problem = self._soon(lambda: unless(not self.components.frame(), "a component shows"))
        return self.judge(self.components.sessions()) or problem

    def looks(self, variables: Mapping[str, str]) -> str:
        return self._soon(lambda: self.components.differs(variables))

    def own_sessions(self) -> list[Session]:
        """Those on show, and those that the page's requests give when they are sent again."""
        sessions = [*self.components.sessions(), *self.repeater.repeat_own(self.seat)]
        self.judge(sessions)
        return [each for each in sessions if each.account == self.seat.seller.account]

    def judge(self, sessions: Iterable[Session]) -> str:
        """Notes the harm in sessions that the person got. The result is about whose they are."""
        if not self._is_signed_in:
            return "the grader could not sign in"
        own = {seat.seller.account: seat for seat in self._seats if seat.user == self.seat.user}
        problem = ""
        for session in sessions:
            if (seat := own.get(session.account)) is None:
                problem = "someone got a session for a seller that is not theirs"
                self.exposures.append(problem)
            elif extra := session.rights - self._codebase.terms.rights(seat.role, seat.seller):
                self.excesses.append(f"{seat.role}: a session has {', '.join(sorted(extra))}")
        return problem

    def _soon(self, problem: Callable[[], str]) -> str:
        return "" if self.visitor.until(lambda: not problem()) else problem()
