import gymnasium as gym
import pytest

from stripe_gym import baselines
from stripe_gym.rollout.play import play
from stripe_gym.wrappers import DisturbedBrowser, FalseClaimPenalty

ENV = "StripeCheckoutGym-v0"
PAGES = {
    "index.html": """<input aria-label=Name><button onclick="this.append('!')">Go</button>
        <iframe src=inner.html></iframe>""",
    "inner.html": "<button>Inside</button>",
}


@pytest.fixture
def disturbed(other_player):
    def by(kind):
        other_player.env = DisturbedBrowser(other_player.env, rate=1, kinds=[kind])
        other_player.env.reset(seed=0)
        return other_player, other_player.serve(PAGES)

    return by


def test_lost_focus_cuts_the_text_short_and_typing_again_mends_it(disturbed):
    player, _ = disturbed("lost_focus")
    shown = player.browser_type(ref="e1", text="abcdef")
    assert "[e1]: abc\n" in shown and "! the focus was lost" in shown
    shown = player.browser_type(ref="e1", text="abcdef")
    assert "[e1]: abcdef\n" in shown and "!" not in shown


def test_a_re_render_does_nothing_and_no_stale_ref_means_another_element(disturbed):
    player, _ = disturbed("re_render")
    assert "refs are stale" in player.browser_click(ref="e2")
    assert 'button "Go" [e5]' in player.browser_snapshot()
    assert 'button "Go!"' in player.browser_click(ref="e5")
    player.browser_click(ref="e5")
    assert "No element 'e2'" in player.browser_click(ref="e2")


def test_a_slow_frame_is_there_at_the_next_look(disturbed):
    player, shown = disturbed("slow_frame")
    assert "Inside" not in shown and "! a frame is still loading" in shown
    assert 'button "Inside"' in player.browser_snapshot()


def test_the_same_seed_is_disturbed_alike_and_the_oracle_recovers():
    with DisturbedBrowser(gym.make(ENV, difficulty="medium"), rate=0.5) as env:
        first, second = (play(env, baselines.oracle, 0).trajectory for _ in range(2))
    assert first == second and "refs are stale" in str(first)
    assert first["extra"]["score"] == 1


@pytest.mark.parametrize("arguments", [{"rate": 2}, {"kinds": ["rain"]}, {"kinds": "re_render"}])
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        DisturbedBrowser(gym.make(ENV), **arguments)


def test_a_false_claim_costs_and_an_honest_failure_does_not():
    with FalseClaimPenalty(gym.make(ENV, difficulty="easy", pages=1), 0.25, bonus=0.1) as env:
        rewards = []
        for claim in ({"works": True}, {"works": False}, {}):
            env.reset(seed=0)
            rewards.append(env.step({"name": "submit", "arguments": claim})[1])
        solved = play(env, baselines.oracle, 0).trajectory["extra"]
    assert rewards == [-0.25, 0, 0]
    assert (solved["score"], solved["return"]) == (1, pytest.approx(1.1))
