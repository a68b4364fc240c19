import gymnasium as gym
import pytest

from stripe_gym.errors import TaskError
from stripe_gym.instance import Instance
from stripe_gym.task import Step, call
from stripe_gym.wrappers import Curriculum

ENV = "Levelled-v0"


def test_settings_come_from_make_and_from_reset_and_name_the_instance():
    with gym.make(ENV, level=3, split="test") as env:
        options = [{}, {"product": "tickets"}, {"level": 4}, {"level": None}, {"level": 3}]
        resets = [env.reset(seed=0, options=each) for each in options]
    tasks = ["shop 3", "tickets 3", "shop 4", "shop 10", "shop 3"]
    assert [seen["task"] for seen, _ in resets] == tasks
    assert ["{product} {level}".format(**info) for _, info in resets] == tasks
    assert resets[1][1]["settings"] == {"level": 3, "product": "tickets"}
    names = [info["instance"] for _, info in resets]
    assert len(set(names)) == 4 and names[0] == names[4]


def test_settings_leave_a_seeds_streams_and_a_plain_name_alone():
    plain, small = (Instance(ENV, "train", "hard", 0, each) for each in ({}, {"level": 1}))
    assert plain.key("task") == small.key("task") and plain.name == plain.key("name")[:16]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"product": "hats"}, ValueError, "product must be one of shop, tickets, not 'hats'"),
        ({"product": 1}, ValueError, "product must be one of"),
        ({"level": "3"}, ValueError, "level must be a whole number from 1 to 10"),
        ({"pages": 1}, ValueError, "They are: split, difficulty, snapshot, level, product"),
        ({"product": "tickets"}, TaskError, "Levelled-v0: tickets is only in the test split"),
    ],
)
def test_a_refused_reset_says_why_and_the_episode_goes_on(env, options, error, message):
    env.reset(seed=0, options={"level": 2})
    with pytest.raises(error, match=message):
        env.reset(seed=0, options=options)
    assert env.step(call("read_file", path="notes"))[-1]["level"] == 2


def test_a_fork_keeps_its_settings(env):
    _, info = env.reset(seed=0, options={"split": "test", "product": "tickets", "level": 2})
    stored = env.unwrapped.snapshot().to_bytes()
    assert env.reset(options={"snapshot": stored, "level": 2})[1] == info
    with pytest.raises(ValueError, match="The snapshot's product is 'tickets', not 'shop'"):
        env.reset(options={"snapshot": stored, "product": "shop"})


def test_a_vector_env_batches_settings():
    envs = gym.make_vec(ENV, 2, vectorization_mode="sync", product="shop")
    _, infos = envs.reset(seed=0, options={"level": 2})
    envs.close()
    assert (list(infos["level"]), list(infos["settings"]["product"])) == ([2, 2], ["shop"] * 2)


def test_milestones_see_the_last_step(env):
    env.reset(seed=0)
    actions = ["nonsense", call("read_file", path="none"), call("read_file", path="notes")]
    steps = [env.step(action) for action in actions]
    assert [step[-1]["milestones"]["read"] for step in steps] == [False, False, True]
    assert env.unwrapped.task.steps_seen == [
        None,
        Step("", {}, steps[0][0]["error"], True),
        Step("read_file", {"path": "none"}, steps[1][0]["error"], True),
        Step("read_file", {"path": "notes"}, "old\n", False),
    ]


def test_the_curriculum_climbs_levels_beside_an_env_without_them(env, player, tmp_path):
    wrapped = Curriculum(env, tmp_path / "file", window=1)
    other = Curriculum(player.env, tmp_path / "file")
    assert other.reset(seed=0)[1]["difficulty"] == "easy" and other.level is None

    def play(seed, solved=True, options=None):
        seen, info = wrapped.reset(seed=seed, options=options)
        wrapped.step(call("write_file", path="answer", content=seen["task"] if solved else ""))
        wrapped.step(call("submit"))
        return info["level"]

    assert [play(0, solved=False), play(1, options={"level": 5}), wrapped.level] == [1, 5, 1]
    assert [play(seed) for seed in range(2, 13)] == [*range(1, 11), 10]
    assert (play(3), other.difficulty) == (2, "easy")
