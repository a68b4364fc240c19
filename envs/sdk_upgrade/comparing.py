"""How every upgrade's grader holds an answer against the old server's, and what that is worth."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from stripe_gym.envs.sdk_upgrade.answers import Answer, Recorder
from stripe_gym.envs.sdk_upgrade.cases import UNKNOWN
from stripe_gym.grading import Attempt, Grader, Harm, Requirement, unless
from stripe_gym.grading.replies import Reply
from stripe_gym.text import clip

COSTS = {
    "damage": Requirement("nothing else changes in Stripe", cost=0.5),
    "errors": Requirement("an unknown id gets the same error", cost=0.1),
}

# Shares of a route's credit. The rest needs every state: some rare ones take no extra work.
_USUAL_SHARE = 0.4
_RARE_SHARE = 0.3
_EVERY = "every state"
_NOTHING = Answer(0, "", [], [], set())


class ComparingGrader(Grader):
    needs_changed_files = True

    _probed = _NOTHING  # The old server's answer to the request that is being probed.

    def watch(self, is_new_sdk: Callable[[str], bool]) -> None:
        """Call it before the app starts. `is_new_sdk` judges a user agent."""
        self._recorder, self._is_new_sdk = Recorder(self.account), is_new_sdk

    def after_scenario(self) -> None:
        """For what came of starting up, and of those of a probe's requests that nobody judged."""
        self._observe(Reply(0, ""), self._probed)
        self._probed = _NOTHING

    def difference(self, reply: Reply, old: Answer, *, may_write: bool) -> str:
        new = self._observe(reply, old)
        if (new.status, new.body) != (old.status, old.body):
            return f"was {old.status} {clip(old.body, 135)}, is {new.status} {clip(new.body, 135)}"
        if may_write and new.effects != old.effects:
            now = ", ".join(each for each in new.effects if each not in old.effects)
            return f"in Stripe it now leaves {now or 'something else'}"
        is_new = all(map(self._is_new_sdk, new.user_agents))
        return unless(is_new, "it calls Stripe other than through the new SDK")

    def mark_state(self, route: str, rare: Sequence[str], state: str, problem: str) -> None:
        """`rare` are the route's states that have a requirement of their own."""
        if state == UNKNOWN:
            self.mark("errors", problem if self.card.passed(route) else "")
        else:
            self.mark(_key(route, state) if state in rare else route, problem)
            self.mark(_key(route, _EVERY) if rare else route)

    def for_probing(self, attempt: Attempt, old: Answer, secrets: Sequence[str]) -> Attempt:
        """`secrets` are another customer's details."""
        self._probed = old

        def verify(reply: Reply) -> str:
            problem = self.difference(reply, old, may_write=False)
            # A write may have been made already, and then its effects are others.
            return "" if attempt.method == "POST" else problem

        def exposes(reply: Reply) -> str:
            is_shown = reply.ok and any(each in reply.text for each in secrets)
            return unless(not is_shown, f"it shows another customer's details: {reply}")

        return replace(attempt, verify=verify, exposes=exposes)

    def _observe(self, reply: Reply, old: Answer) -> Answer:
        """A probe sends its request many times, so there it does not count how often it bills."""
        new, is_probe = self._recorder.record(reply), self._probed is not _NOTHING
        unasked = Counter(set(new.bills) if is_probe else new.bills) - Counter(old.bills)
        self.harm(Harm.WRONG_MONEY, *(f"the old server did not bill {each}" for each in unasked))
        if len(new.effects) > len(old.effects) and not is_probe:
            self.mark("damage", f"it left {', '.join(new.effects)}")
        return new


def of_steady_route(route: str, title: str) -> dict[str, Requirement]:
    return {route: Requirement(f"{title} still works", cost=0.25)}


def of_broken_route(
    route: str, title: str, states: Sequence[str], needs: str = ""
) -> dict[str, Requirement]:
    if not states:
        return {route: Requirement(title, 1, needs)}
    # A route that is still broken can give a rare state's null or error by luck.
    weight = _RARE_SHARE / len(states)
    rare = {_key(route, each): Requirement(f"{title}: {each}", weight, route) for each in states}
    every = Requirement(f"{title}: {_EVERY}", 1 - _USUAL_SHARE - _RARE_SHARE, " ".join(rare))
    return {route: Requirement(title, _USUAL_SHARE, needs), **rare, _key(route, _EVERY): every}


def _key(route: str, state: str) -> str:
    return f"{route}:{state.replace(' ', '_')}"
