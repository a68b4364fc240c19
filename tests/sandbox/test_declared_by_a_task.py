"""A task's own limits, binary files and source files."""

import io
import tarfile

import pytest

from stripe_gym.env import StripeEnv
from stripe_gym.envs.checkout.task import CheckoutTask
from stripe_gym.grading import Grader, Stack
from stripe_gym.grading.source import Source
from stripe_gym.runs.trajectory import diff
from stripe_gym.sandbox import MIB, Limits, Sandbox
from stripe_gym.simulator import Limits as AccountLimits
from stripe_gym.snapshot import Snapshot, pack
from stripe_gym.task import call

LOGO = bytes(range(256))
DISK = "df --output=size --block-size=1M /workspace | tail -1"
CALL_STRIPE = (
    "source .env; curl -s https://api.stripe.com/v1/checkout/sessions -u $STRIPE_SECRET_KEY: "
    "-d mode=setup -d success_url=https://example.com -d currency=usd"
)


class OwnTask(CheckoutTask):
    limits = Limits(workspace_bytes=300 * MIB, memory_bytes=100 * MIB)
    stack = Stack("node", "npm start", sources=("*.vue", "Procfile"))

    def __init__(self, instance):
        super().__init__(instance)
        self.files = {**self.files, "logo.png": LOGO, "kept.png": LOGO}


class PerInstance(CheckoutTask):
    def __init__(self, instance):
        super().__init__(instance)
        self.limits = OwnTask.limits


class Slower(CheckoutTask):
    limits = Limits(max_seconds=600)


class Confused(CheckoutTask):
    limits = AccountLimits()


def env_of(task):
    return StripeEnv("Own-v0", f"{__name__}:{task.__name__}", difficulty="easy", pages=1)


@pytest.fixture(scope="module")
def module_env():
    with env_of(OwnTask) as env:
        yield env


@pytest.fixture
def env(module_env):
    module_env.reset(seed=0)
    return module_env


def use(env, tool, **arguments):
    return "".join(env.step(call(tool, **arguments))[0].values()).strip()


def test_an_episode_and_its_grader_have_the_tasks_limits(env):
    assert use(env, "bash", command=DISK) == "300"
    hog = "python -c 'import time; held = b\"x\" * (150 << 20); time.sleep(30)'"
    assert "over 100 MiB of memory" in use(env, "bash", command=hog)
    grader = Grader(env.snapshot(), env.task.account.copy(), env.task.files, limits=OwnTask.limits)
    with grader.opened():
        assert grader.trial.run(DISK).output.strip() == "300"
        assert grader.trial.read("logo.png") == LOGO


def test_a_spare_sandbox_does_not_carry_limits_to_another_env(env, module_player):
    for _ in range(2):
        module_player.env.reset(seed=0)
        assert module_player.sh(DISK).strip() == "256"
        env.reset(seed=0)
        assert use(env, "bash", command=DISK) == "300"


@pytest.mark.parametrize(
    ("given", "error"),
    [
        ({"memory_bytes": 2048}, "memory_bytes must be at least 67108864, not 2048"),
        ({"memory_bytes": "2G"}, "memory_bytes must be a whole number, not '2G'"),
        ({"cpus": 1.5}, "cpus must be a whole number"),
        ({"connections": True}, "connections must be a whole number"),
        ({"settle_seconds": float("nan")}, "settle_seconds must be finite and above 0"),
        ({"workspace_bytes": 32 * MIB}, "archive_bytes must be at most half of workspace_bytes"),
        ({"files": 30_000}, "archive_files must be at most half of files"),
        ({"archive_bytes": 100 * MIB}, "archive_bytes must be at most snapshot_bytes"),
        ({"snapshot_bytes": 1024 * MIB}, "snapshot_bytes must be at most 512 MiB"),
    ],
)
def test_limits_that_cannot_work_are_refused(given, error):
    with pytest.raises((TypeError, ValueError), match=error):
        Limits(**given)


@pytest.mark.parametrize(
    ("task", "error"),
    [
        (PerInstance, "must declare its limits on the class"),
        (Slower, "cannot change default_seconds or max_seconds"),
        (Confused, "must be a stripe_gym.sandbox.Limits"),
    ],
)
def test_a_declaration_that_cannot_be_kept_is_refused(task, error):
    with pytest.raises((TypeError, ValueError), match=error), env_of(task) as env:
        env.reset(seed=0)


def test_binary_files_survive_a_stored_snapshot_and_only_changes_show(env):
    assert Source(env.snapshot(), env.task.files).is_untouched()
    use(env, "bash", command="printf '\\376' | dd of=logo.png bs=1 seek=255 conv=notrunc")
    env.reset(options={"snapshot": env.snapshot().to_bytes()})
    use(env, "submit")
    state = Snapshot.from_bytes(env.final_state.to_bytes())
    assert {str(p): c for p, c in state.files().items()}["logo.png"] == LOGO[:-1] + b"\xfe"
    assert list(Source(state, env.task.files).changed) == ["logo.png"]
    assert diff(env.task.files, state).splitlines() == [
        *("--- a/logo.png", "+++ b/logo.png", "@@ -1 +1 @@"),
        *("-(256 bytes, not shown)", "+(256 other bytes, not shown)"),
    ]


def test_the_file_tools_refuse_a_binary_file_and_read_a_log_with_a_hole(env):
    refusal = "logo.png is a binary file of 256 bytes. Use bash."
    assert use(env, "read_file", path="logo.png") == refusal
    assert use(env, "edit_file", path="logo.png", old="ABC", new="x") == refusal
    use(env, "bash", command="truncate --size 9 app.log; echo started >>app.log")
    assert "started" in use(env, "read_file", path="app.log")


def test_a_file_that_is_neither_text_nor_bytes_is_named():
    with pytest.raises(TypeError, match=r"a\.json must be str or bytes, not dict"):
        pack({"a.json": {}})


@pytest.mark.parametrize(
    ("path", "validated"), [("ui/Cart.vue", False), ("Procfile", False), ("ui/cart.txt", True)]
)
def test_validated_counts_the_source_files_of_the_tasks_stack(env, path, validated):
    use(env, "bash", command=CALL_STRIPE)
    use(env, "write_file", path=path, content="new")
    assert env.step(call("submit"))[-1]["validated"] is validated


def test_only_mavens_target_is_left_out_of_the_graded_workspace():
    sandbox = Sandbox(None)
    try:
        sandbox.unpack(pack(dict.fromkeys(("a/pom.xml", "a/target/x", "b/target/x"), "")))
        with tarfile.open(fileobj=io.BytesIO(sandbox.stop_and_pack())) as archive:
            assert archive.getnames() == ["a", "a/pom.xml", "b", "b/target", "b/target/x"]
    finally:
        sandbox.close()
