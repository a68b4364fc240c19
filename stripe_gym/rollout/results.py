"""An episode's line in `results.jsonl`."""

from importlib.metadata import version

from stripe_gym.env import INFRA_ERROR
from stripe_gym.rollout.plan import Plan
from stripe_gym.rollout.play import Played
from stripe_gym.runs.fields import CALL_COUNTS
from stripe_gym.runs.folder import EpisodeKey, Json
from stripe_gym.runs.harms import kinds_in
from stripe_gym.runs.trajectory import CUT, SHORTENED

_FROM_INFO = (
    *("score", "success", "outcome", "steps", "end_reason", "claim", "validated"),
    *("instance", "error", *CALL_COUNTS),
)
_IF_IN_INFO = ("settings", "output", "max_output", "lifted_allowance")
_TOTALS = ("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd")


def versions() -> Json:
    return {"package_version": version("stripe-gym"), "sdk_version": version("stripe")}


def result_line(plan: Plan, key: EpisodeKey, agent: str, played: Played | None) -> Json:
    """`played` is None for an episode that was lost on every attempt."""
    if not played:
        info: Json = INFRA_ERROR | {"steps": 0, "error": "Lost on every attempt."}
        totals, steps = {}, []
    else:
        info, totals = played.trajectory["extra"], played.trajectory["final_metrics"]
        steps = played.trajectory["steps"]
    turns = [step for step in steps if step["source"] == "agent"]
    stops = [turn["extra"].get("stop") for turn in turns if "extra" in turn]
    line = {
        **key._asdict(),
        **{name: info.get(name) for name in _FROM_INFO},
        "harms": kinds_in(info),
        "turns": len(turns),
        "cut_replies": stops.count(CUT) if stops else None,
        "shortenings": sum(SHORTENED in step.get("extra", ()) for step in steps),
        **{name: totals.get(f"total_{name}") for name in _TOTALS},
        "agent": agent,
        **plan.about(key.env),
        **{name: info[name] for name in _IF_IN_INFO if name in info},
        **versions(),
    }
    about = played.about if played else {}
    return line | {name: value for name, value in about.items() if name not in (*line, "format")}
