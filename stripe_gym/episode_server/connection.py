"""OpenEnv's messages on one WebSocket."""

import asyncio
import contextlib
import json
import logging

from aiohttp import WSCloseCode, WSMsgType, web

from stripe_gym.env import Info
from stripe_gym.episode_server import tool_calls
from stripe_gym.episode_server.refusal import Refusal, infra_error
from stripe_gym.episode_server.session import Session, Sessions

_MAX_WAITING = 4  # Messages. Past it the socket is not read, and so the client waits.

_log = logging.getLogger(__name__)


class Connection:
    def __init__(self, socket: web.WebSocketResponse, session: Session, sessions: Sessions) -> None:
        self._socket = socket
        self._session = session
        self._sessions = sessions
        self._waiting: asyncio.Queue[Info | Refusal] = asyncio.Queue(_MAX_WAITING)

    async def serve(self, idle_seconds: float) -> None:
        """Returns once the client has left or fallen silent, and its episode is freed."""
        # Reading goes on during a long step: the stock client hangs up unless pings are answered.
        jobs = (self._read(), self._answer(), self._wait_for_silence(idle_seconds))
        *_, silence = tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            # Before the socket closes, so that a client's `close` returns with its place free.
            await self._session.close()
            if silence.done():
                await self._socket.close(code=WSCloseCode.GOING_AWAY, message=b"Idle too long.")
        finally:
            for task in tasks:
                task.cancel()

    async def _read(self) -> None:
        async for frame in self._socket:
            if frame.type is WSMsgType.ERROR:
                return
            message = _parsed(frame.data)
            if isinstance(message, dict) and message.get("type") == "close":
                return
            self._session.note_message()
            await self._waiting.put(message)

    async def _answer(self) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                reply = await self._reply_to(await self._waiting.get())
                await self._socket.send_str(json.dumps(reply))

    async def _wait_for_silence(self, seconds: float) -> None:
        while (left := seconds - self._session.idle_seconds) > 0:
            await asyncio.sleep(left)

    async def _reply_to(self, message: Info | Refusal) -> Info:
        if isinstance(message, Refusal):
            return _error(message)
        try:
            return await self._obey(message)
        except Refusal as refusal:
            return _error(refusal)
        except Exception:
            _log.exception("A client's %s failed.", message["type"])
            return _error(infra_error())

    async def _obey(self, message: Info) -> Info:
        session, data = self._session, message.get("data", {})
        match message.get("type"):
            case "step":
                return {"type": "observation", "data": await self._step(data)}
            case "reset":
                return {"type": "observation", "data": (await session.reset(data)).opening()}
            case "state":
                state = session.episode.state() if session.episode else {"step_count": 0}
                return {"type": "state", "data": state}
            case "mcp":
                reply = await tool_calls.answer(data, self._sessions, session)
                return {"type": "mcp", "data": reply}
        raise Refusal("UNKNOWN_TYPE", "A message's type is reset, step, state, mcp or close.")

    async def _step(self, action: object) -> Info:
        if isinstance(action, dict):
            action.pop("metadata", None)  # OpenEnv adds it to every typed action.
            if action.get("type") == "list_tools":
                tools = tool_calls.listed(self._session.tools, "input_schema")
                return {"observation": {"tools": tools}, "reward": None, "done": False}
            if action.get("type") == "call_tool":
                return await self._call_tool(action.get("tool_name"), action.get("arguments"))
        episode, seen = await self._session.act(action)
        return episode.result(seen)

    async def _call_tool(self, name: object, arguments: object) -> Info:
        episode, seen = await self._session.act({"name": name, "arguments": arguments})
        result = tool_calls.tool_result(episode, seen)
        echoed = name if isinstance(name, str) else ""
        return episode.result({"tool_name": echoed, "result": result, "error": None})


def _parsed(text: str | bytes) -> Info | Refusal:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError) as error:
        return Refusal("INVALID_JSON", f"The message is not valid JSON: {error}")
    if not isinstance(message, dict):
        return Refusal("VALIDATION_ERROR", "A message is a JSON object.")
    return message


def _error(refusal: Refusal) -> Info:
    return {"type": "error", "data": {"message": str(refusal), "code": refusal.code}}
