"""MCP as OpenEnv's tool client speaks it: JSON-RPC calls that name a WebSocket's session."""

import secrets

from stripe_gym.env import Info
from stripe_gym.episode import OVER, observation_text
from stripe_gym.episode_server.hosted_episode import HostedEpisode
from stripe_gym.episode_server.refusal import Refusal
from stripe_gym.episode_server.session import Session, Sessions
from stripe_gym.task import Observation

PARSE_ERROR, _INVALID_REQUEST, _METHOD_NOT_FOUND, _SERVER_ERROR = -32700, -32600, -32601, -32000


async def answer(request: object, sessions: Sessions, own: Session | None = None) -> Info:
    """`own` is the session on whose WebSocket the request came."""
    if not isinstance(request, dict):
        return error(None, _INVALID_REQUEST, "A request is a JSON object.")
    number, method, params = request.get("id"), request.get("method"), request.get("params", {})
    if not isinstance(number, str | int | None) or not isinstance(params, dict):
        return error(None, _INVALID_REQUEST, "id is text or a number, and params is an object.")
    named = params.get("session_id")
    session = own or (sessions.by_id.get(named) if isinstance(named, str) else None)
    result: Info
    match method:
        case "openenv/session/create":  # A session begins when a WebSocket comes with this id.
            result = {"session_id": secrets.token_urlsafe(16)}
        case "openenv/session/close":
            if session:
                await session.close()
            result = {"closed": True}
        case "tools/list":
            result = {"tools": listed(session.tools if session else sessions.tools, "inputSchema")}
        case "tools/call":
            try:
                result = await _call(session, params)
            except Refusal as refusal:
                return error(number, _SERVER_ERROR, f"{refusal} (code: {refusal.code})")
        case _:
            return error(number, _METHOD_NOT_FOUND, "There is no such method.")
    return {"jsonrpc": "2.0", "id": number, "result": result}


def error(number: object, code: int, message: str) -> Info:
    return {"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": message}}


def listed(tools: list[Info], schema_key: str) -> list[Info]:
    return [
        {"name": tool["name"], "description": tool["description"], schema_key: tool["parameters"]}
        for tool in tools
    ]


def tool_result(episode: HostedEpisode, seen: Observation) -> Info:
    """OpenEnv's client returns `data`, and MCP's clients read `content`."""
    text = observation_text(seen)
    if episode.is_over and OVER not in text:
        text += f"\n{OVER}"
    content = [{"type": "text", "text": text}]
    if episode.screenshot:
        content.append({"type": "image", "data": episode.screenshot, "mimeType": "image/png"})
    return {"content": content, "data": text, "isError": bool(seen["error"])}


async def _call(session: Session | None, params: Info) -> Info:
    if not session:
        raise Refusal("SESSION_ERROR", "This session has no episode. Call reset.")
    action = {"name": params.get("name"), "arguments": params.get("arguments")}
    return tool_result(*await session.act(action))
