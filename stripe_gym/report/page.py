"""A report as an HTML file that needs no server and no network."""

import base64
import hashlib
import json
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from stripe_gym.report import costs, plots, tables
from stripe_gym.report.pooling import describe, plain
from stripe_gym.report.summary import Summary
from stripe_gym.report.viewer import Viewer

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {"describe": describe, "plain": plain, "brief": costs.brief}
_SCRIPTS = ("elements", "trajectories", "filters", "panels", "episode", "viewer")


def render(summary: Summary, viewer: Viewer) -> str:
    sources = (files(__package__) / f"templates/{name}.js" for name in _SCRIPTS)
    script = "\n".join(['"use strict";', *(each.read_text(encoding="utf-8") for each in sources)])
    labels = [entry.label for entry in summary.entries]
    data = {"agents": labels, "episodes": viewer.episodes, "folder": viewer.folder.name}
    return TEMPLATES.get_template("report.html").render(
        summary=summary,
        labels=labels,
        conditions=tables.shared_conditions(summary.entries),
        rows=tables.shown(summary, summary.rows),
        differences=tables.shown(summary, summary.differences),
        score_columns=tables.score_columns(summary.k),
        harm_columns=tables.harm_columns(),
        conduct_columns=tables.conduct_columns(),
        usage_columns=tables.usage_columns(summary.rows),
        difference_columns=tables.difference_columns(),
        half_success_columns=tables.half_success_columns(),
        level_labels=_palette(labels, [curve.agent for curve in summary.levels]),
        cost_labels=_palette(labels, [c.agent for plot in summary.costs for c in plot.curves]),
        histograms=[plots.histogram(entry) for entry in summary.entries],
        curves=plots.solved_by_turn(summary.entries),
        reach=plots.reach(summary.differences),
        ticks=plots.TICKS,
        viewer=viewer,
        data=_as_script_data(data),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("stripe-gym"),
    )


def _palette(labels: list[str], shown: list[str]) -> list[str]:
    """Agents keep the tables' colours, unless joining their levels has renamed them."""
    return labels if set(shown) <= set(labels) else list(dict.fromkeys(shown))


def _as_script_data(value: object) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
