"""For wrappers that hold nothing about the episode in hand."""

from stripe_gym.env import Info


class Stateless:
    """It fits `Restorable`, so its episodes can go on from their last deploy."""

    def saved(self) -> Info:
        return {}

    def restore(self, saved: Info) -> None:
        pass
