"""A report's tables as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from stripe_gym.report.pooling import describe, plain
from stripe_gym.report.reading import is_graded
from stripe_gym.report.summary import Difference, Row, Summary
from stripe_gym.report.usage import USAGE_FIELDS, Usage
from stripe_gym.runs.harms import HARM_KINDS, HarmCount, harms_of, name_harms
from stripe_gym.runs.task_settings import settings_of

FORMAT_VERSION = 1
_EPISODE_FIELDS = (
    *("env", "category", "split", "difficulty", "grader_revision", "seed", "run", "outcome"),
    *("score", "success", "claim", "end_reason", "steps", "turns"),
    *("prompt_tokens", "completion_tokens"),
)
# In many locales a spreadsheet starts a new cell at a semicolon.
_FORMULA = re.compile(r"(^|;)(?=[ \"]*[=+\-@＝＋－＠])")


def figures_csv(summary: Summary) -> str:
    header = (*Row._fields[:-2], "judged_for_harm", "any_harm", *HARM_KINDS, *Usage._fields)
    return _csv(header, [(*row[:-2], *_harm_cells(row.harms), *row.usage) for row in summary.rows])


def differences_csv(summary: Summary) -> str:
    return _csv(Difference._fields, summary.differences)


def episodes_csv(summary: Summary) -> str:
    rows = []
    for entry in summary.entries:
        for run, result in entry.episodes:
            known = result if is_graded(result) else result | {"score": None, "success": None}
            fields, harms = map(known.get, _EPISODE_FIELDS), name_harms(harms_of(result))
            usage = map(result.get, USAGE_FIELDS)
            settings = describe(settings_of(result, run.settings).items())
            rows.append([entry.label, *fields, str(run.folder.path), harms, *usage, settings])
    return _csv(("agent", *_EPISODE_FIELDS, "folder", "harms", *USAGE_FIELDS, "settings"), rows)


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
