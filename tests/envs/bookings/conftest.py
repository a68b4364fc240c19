import pytest

from stripe_gym.envs.bookings.task import BookingsTask
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot, pack


@pytest.fixture
def make_task():
    """A task, and a function that grades its workspace with some files replaced."""

    def make(split="train", difficulty="easy", seed=0):
        instance = Instance("StripeBookings-v0", split, difficulty, seed)
        task = BookingsTask(instance)

        def grade(files):
            workspace = pack({**task.files, **files})
            return task.grade(Snapshot(instance, task.account.to_json(), workspace, 0))

        return task, grade

    return make
