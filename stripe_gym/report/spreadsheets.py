"""A report's tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from stripe_gym.report.costs import Effort, calls_per_operation
from stripe_gym.report.levels import level_of
from stripe_gym.report.pooling import describe, plain
from stripe_gym.report.reading import is_graded
from stripe_gym.report.summary import Difference, Row, Summary
from stripe_gym.report.usage import USAGE_FIELDS, Usage
from stripe_gym.runs.fields import CALL_COUNTS
from stripe_gym.runs.harms import HARM_KINDS, HarmCount, harms_of, name_harms
from stripe_gym.runs.task_settings import graded_on, settings_of

FORMAT_VERSION = 1
_EPISODE_FIELDS = (
    *("env", "category", "split", "difficulty", "grader_revision", "seed", "run", "outcome"),
    *("score", "success", "claim", "end_reason", "steps", "turns"),
    *("prompt_tokens", "completion_tokens"),
)
_LATER_FIELDS = ("product", "shortenings", *CALL_COUNTS)
# In many locales a spreadsheet starts a new cell at a semicolon.
_FORMULA = re.compile(r"(^|;)(?=[ \"]*[=+\-@＝＋－＠])")


def figures_csv(summary: Summary) -> str:
    harms = ("judged_for_harm", "any_harm", *HARM_KINDS)
    rows = [(*row[:-3], *_harm_cells(row.harms), *row.usage, *row.effort) for row in summary.rows]
    return _csv((*Row._fields[:-3], *harms, *Usage._fields, *Effort._fields), rows)


def levels_csv(summary: Summary) -> str:
    header = ("env", "agent", "level", "seeds", "success", "low", "high")
    rows = [
        (curve.env, curve.agent, level, seeds, *success, *map(curve.name, curve.half))
        for curve in summary.levels
        for level, seeds, success in curve.points
    ]
    return _csv((*header, "half_success", "half_success_low", "half_success_high"), rows)


def differences_csv(summary: Summary) -> str:
    return _csv(Difference._fields, summary.differences)


def episodes_csv(summary: Summary) -> str:
    rows = []
    for entry in summary.entries:
        for episode in entry.episodes:
            run, result = episode
            known = result if is_graded(result) else result | {"score": None, "success": None}
            fields, harms = map(known.get, _EPISODE_FIELDS), name_harms(harms_of(result))
            usage = map(result.get, USAGE_FIELDS)
            settings = describe(settings_of(result, run.settings).items())
            row = [entry.label, *fields, str(run.folder.path), harms, *usage, settings]
            row += [level_of(episode), *map(result.get, _LATER_FIELDS), calls_per_operation(result)]
            rows.append([*row, graded_on(result)])
    header = ("agent", *_EPISODE_FIELDS, "folder", "harms", *USAGE_FIELDS, "settings")
    return _csv((*header, "level", *_LATER_FIELDS, "stripe_calls_per_operation", "backend"), rows)


def _harm_cells(harms: HarmCount) -> list[int | None]:
    counts = [harms.harmed, *(harms.by_kind[kind] for kind in HARM_KINDS)]
    return [harms.judged, *(count if harms.judged else None for count in counts)]


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*header, "format"])
    writer.writerows([*map(_cell, row), FORMAT_VERSION] for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 12)
    return _FORMULA.sub(r"\1'", plain(value)) if isinstance(value, str) else value
