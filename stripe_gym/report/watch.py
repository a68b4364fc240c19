"""A page that follows running evaluations, and its server on loopback."""

import asyncio
import socket
import statistics
from collections.abc import Callable
from importlib.resources import files

from aiohttp import web

from stripe_gym.report.page import TEMPLATES
from stripe_gym.report.reading import Run, is_graded
from stripe_gym.rollout.spending import dollars, spent_by
from stripe_gym.runs.folder import Json, RunError, RunFolder
from stripe_gym.runs.live import LiveFolder

MOST_EPISODES = 64
_HOSTS = ("127.0.0.1", "localhost")
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


def render(title: str, folders: list[RunFolder]) -> str:
    runs = [_progress(folder) for folder in folders]
    episodes = [
        glimpse | {"name": name, "run": folder.path.name if len(folders) > 1 else ""}
        for folder, run in zip(folders, runs, strict=True)
        if run["state"] == "running"
        for name, glimpse in LiveFolder(folder).watch()
    ]
    return TEMPLATES.get_template("watch.html").render(
        title=title, runs=runs, episodes=episodes[:MOST_EPISODES], open_count=len(episodes)
    )


def serve(listener: socket.socket, title: str, folders: Callable[[], list[RunFolder]]) -> None:
    """Until Ctrl-C. `folders` is asked each time, since `eval` may begin another level."""
    script = files(__package__).joinpath("templates/watch.js").read_text(encoding="utf-8")

    async def page(request: web.Request) -> web.Response:
        if request.url.host not in _HOSTS:  # Another site could point its own name here.
            raise web.HTTPForbidden(text="This page is served only as localhost or 127.0.0.1.")
        try:
            text = await asyncio.to_thread(lambda: render(title, folders()))
        except (RunError, OSError) as error:
            raise web.HTTPInternalServerError(text=str(error)) from error
        headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}
        body = text.encode(errors="replace")
        return web.Response(body=body, content_type="text/html", charset="utf-8", headers=headers)

    async def its_script(_: web.Request) -> web.Response:
        return web.Response(text=script, content_type="text/javascript")

    app = web.Application()
    app.add_routes([web.get("/", page), web.get("/watch.js", its_script)])
    web.run_app(app, sock=listener, print=None, access_log=None)


def _progress(folder: RunFolder) -> Json:
    run, spent = Run.read(folder), spent_by(folder)
    ended, planned = run.progress()
    graded = list(filter(is_graded, run.results))
    cost = f"{'over ' * bool(spent.unpriced)}{dollars(spent.cost_usd)}"
    return {
        "name": folder.path.name,
        "agent": run.settings["agent"],
        "state": "running" if run.in_progress else "finished" if ended == planned else "stopped",
        "ended": ended,
        "planned": planned,
        "score": f"{statistics.fmean(each['score'] for each in graded):.3f}" if graded else "-",
        "solved": sum(each["success"] for each in graded),
        "infra_errors": len(run.results) - len(graded),
        "tokens": f"{spent.prompt_tokens + spent.completion_tokens:,}" if spent.requests else "-",
        "cost": cost if spent.unpriced < spent.requests else "-",
    }
