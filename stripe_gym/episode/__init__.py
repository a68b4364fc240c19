"""One episode: its running parts, what it shows and what it takes."""

from stripe_gym.episode.episode import CHANNELS, OVER, Episode, observation, observation_text

__all__ = ["CHANNELS", "OVER", "Episode", "observation", "observation_text"]
