"""A task with levels, products, its own `info` and a reading allowance."""

from typing import ClassVar

from stripe_gym.grading import Check
from stripe_gym.simulator import Account, Profile


class LevelledTask:
    """Writes its product and level to `answer`."""

    category = "Test"
    grader_revision = 1
    settings: ClassVar = {"level": range(1, 11), "product": ("shop", "tickets")}
    max_steps = 100
    max_output = 10_000
    files: ClassVar = {"notes": "old\n"}
    setup = ""
    private_accounts = ()
    sites: ClassVar = {}

    def __init__(self, instance):
        self.info = {"level": 10, "product": "shop"} | dict(instance.settings)
        if self.info["product"] == "tickets" and instance.split == "train":
            raise ValueError("tickets is only in the test split.")
        self.text = "{product} {level}".format(**self.info)
        self.account = Account("levels", 1_830_000_000, Profile("Shop"))
        self.steps_seen = []

    def milestones(self, progress):
        self.steps_seen.append(step := progress.last_step)
        return {"read": bool(step and step.name == "read_file" and not step.is_error)}

    def grade(self, snapshot):
        return [Check("the answer", 1, self.text.encode() in snapshot.files().values(), "")]
