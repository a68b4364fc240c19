"""An episode's tools as an MCP server, on stdio or on a listening socket."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from importlib.metadata import version
from typing import Any, Protocol, cast

import anyio
import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from stripe_gym.mcp.served_episode import Reply, ServedEpisode
from stripe_gym.runs.folder import Json
from stripe_gym.task import Action

# Not every client shows a server's instructions to the model, or shows them whole.
_GET_TASK: Json = {
    "name": "get_task",
    "description": "Show the task. Read it first; this costs no step.",
    "parameters": {"type": "object", "properties": {}},
}
_IS_SDK_1 = version("mcp").startswith("1.")
_LOOPBACK = ("127.0.0.1:*", "localhost:*", "[::1]:*")


class Served(Protocol):
    tools: list[Json]

    def show_task(self) -> Reply: ...

    def ask(self, action: Action) -> Future[Reply]: ...


def start(episode: ServedEpisode, listener: socket.socket | None) -> None:
    """Serves on a thread of its own, over HTTP if there is a `listener`, until the process ends."""
    server = tool_server(episode, episode.task)

    async def on_stdio() -> None:
        # Version 1 would read `sys.stdin`, and Python aborts if it exits during such a read.
        text: Json = {"encoding": "utf-8", "errors": "replace", "closefd": False}
        stdin = await anyio.open_file(0, "r", **text) if _IS_SDK_1 else None
        async with stdio_server(stdin) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    def serve() -> None:
        try:
            asyncio.run(_on_http(server, episode, listener) if listener else on_stdio())
        except* BrokenPipeError:
            pass  # The client left before its answer.
        finally:
            episode.leave()

    threading.Thread(target=serve, daemon=True).start()


async def _on_http(server: Server[Any], episode: ServedEpisode, listener: socket.socket) -> None:
    only_local = TransportSecuritySettings(
        allowed_hosts=list(_LOOPBACK), allowed_origins=[f"http://{host}" for host in _LOOPBACK]
    )
    sessions = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, security_settings=only_local
    )

    async def app(scope: Any, receive: Any, send: Callable[[Any], Awaitable[None]]) -> None:
        async def answer(message: Any) -> None:
            if message.get("status") in (200, 202):
                episode.greet()
            await send(message)

        if scope["path"].rstrip("/") == "/mcp":
            await sessions.handle_request(scope, receive, answer)
        else:
            await send({"type": "http.response.start", "status": 404})
            await send({"type": "http.response.body"})

    async with sessions.run():
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none")
        await uvicorn.Server(config).serve([listener])


def tool_server(episode: Served, instructions: str) -> Server[Any]:
    """Results are made from their wire names, which versions 1 and 2 of the SDK share."""
    tools = [
        {"name": t["name"], "description": t["description"], "inputSchema": t["parameters"]}
        for t in (_GET_TASK, *episode.tools)
    ]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": tools})

    async def call_tool(name: str, arguments: Json | None) -> types.CallToolResult:
        if name == _GET_TASK["name"]:
            reply = episode.show_task()
        else:
            action = {"name": name, "arguments": arguments or {}}
            reply = await asyncio.wrap_future(episode.ask(action))
        content = [{"type": "text", "text": reply.text}]
        if reply.screenshot:
            content.append({"type": "image", "data": reply.screenshot, "mimeType": "image/png"})
        return types.CallToolResult.model_validate({"content": content, "isError": reply.failed})

    about: Json = {"version": version("stripe-gym"), "instructions": instructions}
    if _IS_SDK_1:
        server: Any = Server("stripe-gym", **about)
        server.list_tools()(list_tools)
        server.call_tool(validate_input=False)(call_tool)  # The env says how to mend a bad call.
        return cast("Server[Any]", server)
    return Server(
        "stripe-gym",
        on_list_tools=list_tools,
        on_call_tool=lambda _, asked: call_tool(asked.name, asked.arguments),
        **about,
    )
