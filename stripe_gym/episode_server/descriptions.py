"""The fixed pages by which OpenEnv's tools learn about a server."""

from importlib.metadata import version

from stripe_gym.env import Info
from stripe_gym.episode import CHANNELS
from stripe_gym.episode_server.session import Sessions


def pages(sessions: Sessions) -> dict[str, Info]:
    """By path."""
    envs = ", ".join(sessions.offer.recipes)
    state = {"episode_id": {"type": "string"}, "step_count": {"type": "integer"}}
    described: dict[str, Info] = {
        "/health": {"status": "healthy"},
        "/metadata": {
            "name": "stripe_gym",
            "description": f"An AI agent builds Stripe integrations, offline. The envs: {envs}",
            "version": version("stripe-gym"),
        },
        "/schema": {
            "action": {"oneOf": [_call_schema(tool) for tool in sessions.tools]},
            "observation": _object({name: {"type": "string"} for name in CHANNELS}, *CHANNELS),
            "state": _object(state, "step_count"),
        },
    }
    answer = {"responses": {"200": {"description": "A JSON object."}}}
    paths = {path: {"get": answer} for path in described} | {"/mcp": {"post": answer}}
    about = {"title": "stripe_gym", "version": "1.0.0"}  # The version of OpenEnv's API.
    return described | {"/openapi.json": {"openapi": "3.1.0", "info": about, "paths": paths}}


def _call_schema(tool: Info) -> Info:
    call = {"name": {"const": tool["name"]}, "arguments": tool["parameters"]}
    return _object(call, "name") | {"description": tool["description"]}


def _object(properties: Info, *required: str) -> Info:
    return {"type": "object", "properties": properties, "required": list(required)}
