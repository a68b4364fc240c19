"""One episode of a coding agent. It turns what the program does into the env's steps."""

import contextlib
import queue
import time
from collections.abc import Generator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import cast

from stripe_gym.agent import Env
from stripe_gym.baselines.endpoint import Endpoint
from stripe_gym.coding_agents import events
from stripe_gym.coding_agents.definition import Definition
from stripe_gym.coding_agents.faults import Faults
from stripe_gym.coding_agents.launch import launch
from stripe_gym.coding_agents.model_server import Answer, ModelServer
from stripe_gym.coding_agents.proxy import Proxy
from stripe_gym.coding_agents.reading import offers_tools
from stripe_gym.coding_agents.served_tools import ServedTools
from stripe_gym.coding_agents.transcript import Transcript
from stripe_gym.env import StripeEnv
from stripe_gym.episode import observation_text
from stripe_gym.errors import InfraError, SetupError
from stripe_gym.host import runtime
from stripe_gym.mcp.served_episode import Reply
from stripe_gym.runs.folder import Json
from stripe_gym.task import Action, Observation
from stripe_gym.text import clip

TIME_LIMIT, TOKEN_LIMIT, REQUEST_LIMIT = "time_limit", "token_limit", "request_limit"
START_SECONDS = 300
REQUESTS_PER_STEP = 10
_STOP_SECONDS = 10
_MAX_FIELDS_NAMED = 50

_Steps = Generator[Action, Observation, str | None]  # It returns the ending, if it brought one.


@dataclass(frozen=True)
class Setup:
    definition: Definition
    api: str
    time_limit: float
    token_limit: int | None


class Player:
    def __init__(self, env: Env, endpoint: Endpoint, setup: Setup) -> None:
        self._env = cast(StripeEnv, env.unwrapped)
        self._episode, self._endpoint, self._setup = self._env.episode, endpoint, setup
        self._model = ModelServer(endpoint, setup.api)
        self._faults = Faults(endpoint, self._send_harmless)
        self._transcript = Transcript()
        self.messages = self._transcript.messages
        self._events: queue.SimpleQueue[events.Event] = queue.SimpleQueue()
        self._playing: _Steps | None = None
        self._requests = self._unanswered = self._tokens = 0
        self._left_out: set[str] = set()
        self._ending: str | None = None

    def act(self, observation: Observation) -> Action | None:
        try:
            if self._playing:
                return self._playing.send(observation)
            self._start(observation_text(observation))
            self._playing = self._play()
            return next(self._playing)
        except StopIteration as stopped:
            self._ending = stopped.value
            self._serving.cancel()
            return None
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self._playing:
            self._serving.cancel()
            with contextlib.suppress(InfraError):  # Grading finds that the sandbox has died.
                runtime.run(self._episode.sandbox.stop_agent())

    def amend(self, trajectory: Json, steps: list[Json]) -> None:
        self._transcript.add_results(trajectory, steps)
        extra = trajectory["extra"]
        if self._ending and extra["outcome"] == "graded":
            extra["end_reason"] = self._ending
        extra["output"] = self._episode.reading.used
        if self._episode.lifted_allowance:
            extra["lifted_allowance"] = self._episode.lifted_allowance
        extra["program"] = {
            "output": self._output() if self._playing else "",
            "fields_left_out": sorted(self._left_out)[:_MAX_FIELDS_NAMED],
        }

    def _start(self, task: str) -> None:
        definition, api, tell = self._setup.definition, self._setup.api, self._events.put
        self._tools = tools = ServedTools(task, self._env.tools, tell)
        proxy = Proxy(self._model, api, definition.headers, tools, tell)
        had_allowance = bool(self._episode.lifted_allowance)
        prompt = tools.prompt(self._env.max_steps, had_allowance, definition.mcp)
        model = self._endpoint.options["model"]
        self._program = launch(self._episode, definition.script, prompt, model, api, proxy.dial)
        self._serving = runtime.start(proxy.serve())
        self._episode.on_close(self._serving.cancel)
        self._program.add_done_callback(lambda _: tell(events.Exited()))
        self._deadline = time.monotonic() + START_SECONDS

    def _play(self) -> _Steps:
        has_exited = False
        while self._unanswered or not has_exited:
            ending = None
            match event := self._next_event():
                case None:
                    ending = self._at_limit(TIME_LIMIT)
                case events.ToolCalled():
                    ending = yield from self._call_tool(event)
                case events.Requested():
                    ending = yield from self._pass_request(event)
                case events.Answered():
                    if has_exited and event.answer.lost_seconds:
                        raise InfraError(f"The program gave up on {self._endpoint.url}.")
                    ending = self._pass_answer(event)
                case events.TurnedDown(reason):
                    self._faults.refusal = f"The proxy refused a request. {reason}"
                    self._transcript.add_note(self._faults.refusal)
                case events.Exited():
                    has_exited = True
                case _:
                    raise event
            if ending:
                return ending
        return self._faults.on_exit(self._program.result().status, self._output())

    def _next_event(self) -> events.Event | None:
        """None at the deadline. A request is waited for even then: its server may be down."""
        if self._unanswered:
            return self._events.get()
        with contextlib.suppress(queue.Empty):
            if (left := self._deadline - time.monotonic()) > 0:
                return self._events.get(timeout=left)
        return None

    def _step(self, action: Action) -> Generator[Action, Observation, Observation]:
        """The env's own work, such as a month of business, is not on the agent's time."""
        began = time.monotonic()
        seen = yield action
        self._deadline += time.monotonic() - began
        return seen

    def _call_tool(self, event: events.ToolCalled) -> _Steps:
        self._transcript.take_step(event.action["name"])
        seen = yield from self._step(event.action)
        self._tools.round = seen["task"] or self._tools.round
        failed = bool(seen["error"])
        event.reply.set_result(Reply(observation_text(seen), failed, self._env.screenshot))
        return None

    def _pass_request(self, event: events.Requested) -> _Steps:
        if not self._requests:
            self._deadline = time.monotonic() + self._setup.time_limit
        for call in self._transcript.take_results(event.body):
            if self._setup.definition.mcp and not self._tools.has_a_client:
                raise SetupError("The coding agent did not connect to the env's MCP server.")
            yield from self._step(call)
        if time.monotonic() >= self._deadline:
            return self._at_limit(TIME_LIMIT)
        if self._setup.token_limit and self._tokens >= self._setup.token_limit:
            return self._at_limit(TOKEN_LIMIT)
        if self._requests >= REQUESTS_PER_STEP * self._env.max_steps:
            return self._at_limit(REQUEST_LIMIT)
        if self._endpoint.meter:
            self._endpoint.meter.permit()
        self._requests += 1
        self._unanswered += 1
        self._left_out.update(name[:80] for name in event.left_out[:_MAX_FIELDS_NAMED])
        event.done.set_result(None)
        return None

    def _pass_answer(self, event: events.Answered) -> str | None:
        answer = event.answer
        self._unanswered -= 1
        self._deadline += answer.lost_seconds
        if answer.failure:
            shown = self._endpoint.shown(answer.failure)
            self._transcript.add_note(f"The model's server refused a request. {shown}")
        else:
            self._transcript.add_turn(event.body, answer.message)
            self._count(answer.message["usage"])
        if not (ending := self._faults.on_answer(answer, offers_tools(event.body))):
            self._episode.align_clocks()
            event.done.set_result(None)
        return ending

    def _at_limit(self, limit: str) -> str:
        if not self._requests:
            self.stop()
            raise self._faults.never_started(f"ran for {START_SECONDS} s", self._output())
        self._faults.on_limit()
        return limit

    def _count(self, usage: Json) -> None:
        if self._endpoint.meter:
            self._endpoint.meter.add(usage)
        if self._setup.token_limit and not usage.get("prompt_tokens"):
            raise SetupError("The server did not count a reply's tokens, so no limit can be kept.")
        self._tokens += usage.get("prompt_tokens", 0) + usage.get("completion_tokens", 0)

    def _send_harmless(self) -> Answer:
        answer = runtime.run(self._model.send_harmless())
        if not answer.failure:
            self._count(answer.message["usage"])
        return answer

    def _output(self) -> str:
        """What the program printed, once it has ended."""
        try:
            done = self._program.result(_STOP_SECONDS)
        except (InfraError, TimeoutError, CancelledError):
            return ""
        notices = "".join(f"\n[{notice}]" for notice in done.notices)
        return clip(done.output.decode(errors="replace"), already_cut=done.cut_bytes) + notices
