"""The settings of a stored episode's task, such as its level, and so which task it was."""

from stripe_gym.instance import DIFFICULTIES, SPLITS, Instance
from stripe_gym.runs.fields import Json
from stripe_gym.snapshot import SIMULATOR

# Those that belong to no task, in a run whose results do not have `settings`.
_OTHER_ARGUMENTS = (
    *("split", "difficulty", "max_steps", "max_episode_steps", "max_output", "shaping", "tools"),
    *("screenshots", "sandbox", "render_mode"),
)


def settings_of(result: Json, run_settings: Json) -> Json:
    settings = result.get("settings")
    if settings is None:
        arguments = run_settings["env_arguments"].items()
        settings = {name: value for name, value in arguments if name not in _OTHER_ARGUMENTS}
    return dict(sorted(settings.items()))


def played_on(run_settings: Json) -> str:
    """The backend of a run's episodes."""
    return str(run_settings["env_arguments"].get("backend", SIMULATOR))


def graded_on(record: Json) -> str:
    """The backend that gave a result, or a trajectory's `extra`, its score."""
    return str(record.get("backend") or SIMULATOR)


def instance_of(result: Json, run_settings: Json) -> str | None:
    """The task's name, with its settings even if the result's `instance` leaves them out."""
    stored: str | None = result.get("instance")
    if result["split"] not in SPLITS or result["difficulty"] not in DIFFICULTIES:
        return stored
    settings = settings_of(result, run_settings)
    instance = Instance(
        result["env"], result["split"], result["difficulty"], result["seed"], settings
    )
    return instance.name if stored == instance.plain_name else stored
