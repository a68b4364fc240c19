"""An episode whose calls come from another thread, and whose player may leave at any time."""

import queue
import time
from concurrent.futures import Future
from dataclasses import dataclass

from stripe_gym.agent import Env
from stripe_gym.episode import OVER, observation_text
from stripe_gym.rollout.play import Played
from stripe_gym.runs.trajectory import Json, Recorder
from stripe_gym.task import Action, call


@dataclass(frozen=True)
class Reply:
    """All that the model gets. Of `info`, which holds the answers, it has only the picture."""

    text: str
    failed: bool
    screenshot: str | None = None  # A PNG, in base64.


class ServedEpisode:
    """One thread calls `play`, and then `linger`. Any thread may call the other methods."""

    def __init__(self, env: Env, seed: int) -> None:
        self._env = env
        seen, info = env.reset(seed=seed)
        self.task = observation_text(seen)
        self._round = ""  # A client that shortens its history may have lost it.
        self.tools: list[Json] = env.get_wrapper_attr("tools")
        self._recorder = Recorder(env, seen, info)
        self._calls: queue.SimpleQueue[tuple[Action, Future[Reply]] | None] = queue.SimpleQueue()
        self._last_heard: float | None = None
        self._leaving = self._left = False
        self._completed_a_call = False

    def greet(self) -> None:
        """A client is there."""
        self._last_heard = time.monotonic()

    def show_task(self) -> Reply:
        self._completed_a_call = True
        return Reply(self.task + self._round, failed=False)

    def ask(self, action: Action) -> Future[Reply]:
        """Calls are taken in order, even one that the client gives up on."""
        reply: Future[Reply] = Future()
        self._calls.put((action, reply))
        return reply

    def leave(self) -> None:
        """A signal handler may call it."""
        self._leaving = True
        self._calls.put(None)

    def play(self, agent: str, settings: Json, idle_seconds: float | None) -> Played | None:
        """Takes calls until the episode ends or the client leaves.

        None if the client neither completed a call nor submitted: that tells nothing of its model.
        """
        while "score" not in self._recorder.info:
            if asked := self._next(idle_seconds):
                self._answer(asked[1], self._step(asked[0], by_agent=True))
            elif self._completed_a_call:
                self._step(call("submit"), by_agent=False)
            else:
                return None
        if not self._completed_a_call and self._recorder.info["end_reason"] == "max_steps":
            return None
        return Played.of(self._env, self._recorder.to_atif(agent, settings))

    def linger(self, idle_seconds: float | None) -> None:
        """Turns further calls down, until the client leaves."""
        while asked := self._next(idle_seconds):
            self._answer(asked[1], Reply(OVER, failed=True))

    def _answer(self, awaited: Future[Reply], reply: Reply) -> None:
        if awaited.set_running_or_notify_cancel():
            if not self._leaving:
                self._completed_a_call = True
            awaited.set_result(reply)

    def _next(self, idle_seconds: float | None) -> tuple[Action, Future[Reply]] | None:
        """None once the client has left, or has come and then been silent for `idle_seconds`."""
        patience = idle_seconds
        while not self._left:
            try:
                asked = self._calls.get(timeout=patience)
            except queue.Empty:
                if idle_seconds and self._last_heard is not None:
                    patience = self._last_heard + idle_seconds - time.monotonic()
                    self._left = patience <= 0
            else:
                self._left = asked is None
                return asked
        return None

    def _step(self, action: Action, by_agent: bool) -> Reply:
        seen, reward, terminated, truncated, info = self._env.step(action)
        self._recorder.record(action, seen, float(reward), info, by_agent)
        if seen["task"]:
            self._round = f"\n\nYour last deploy answered:\n{seen['task']}"
        ending = f"\n{OVER}" if terminated or truncated else ""
        return Reply(observation_text(seen) + ending, bool(seen["error"]), info.get("screenshot"))
