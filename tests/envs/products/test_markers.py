import random

import pytest

from stripe_gym.envs.products.markers import marked_features, with_features

CODE = """import tax
import gifts  # <feature gifts/>


def due(order):
    total = order.total
    # <feature gifts>
    total -= gifts.spend(order)
    # <feature coupons>
    gifts.forget_coupon(order)
    # </feature>
    # </feature>
    return total


# <feature coupons>
def coupon():
    pass
# </feature>


def last():
    pass
"""


def test_a_feature_leaves_no_trace():
    assert with_features(CODE, ()) == (
        "import tax\n\n\ndef due(order):\n    total = order.total\n    return total\n\n\n"
        "def last():\n    pass\n"
    )


def test_nested_lines_need_both_features():
    assert marked_features(CODE) == {"gifts", "coupons"}
    assert "forget_coupon" not in with_features(CODE, ["gifts"]) + with_features(CODE, ["coupons"])
    whole = with_features(CODE, ["gifts", "coupons"])
    assert "forget_coupon" in whole and "import gifts\n" in whole and "feature" not in whole


@pytest.mark.parametrize(
    "style", ["# %s", "// %s", "-- %s", "/* %s */", "{/* %s */}", "{# %s #}", "<!-- %s -->"]
)
def test_any_comment_can_mark(style):
    opens, closes, line = (style % each for each in ("<feature a>", "</feature>", "<feature a/>"))
    text = f"one\n  {opens}\ntwo\n  {closes}\nthree {line}\n"
    assert (with_features(text, ["a"]), with_features(text, [])) == ("one\ntwo\nthree\n", "one\n")


@pytest.mark.parametrize(
    "text", ["# <feature a>\nx\n", "x\n# </feature>\n", "x  # <feature a>\n", "# <feature a b>\n"]
)
def test_a_marker_that_is_out_of_place_is_refused(text):
    with pytest.raises(ValueError, match=r"out of place|never end"):
        with_features(text, ["a"])


def test_a_line_stays_exactly_when_all_that_own_it_do():
    rng = random.Random(0)
    for _ in range(200):
        kept, lines, wanted, inside = set(rng.sample("abcd", 2)), [], [], []
        for number in range(30):
            move = rng.random()
            if move < 0.25:
                inside.append(rng.choice("abcd"))
                lines.append(f"# <feature {inside[-1]}>")
            elif move < 0.5 and inside:
                lines.append("# </feature>")
                inside.pop()
            else:
                lines.append(f"line {number}")
                wanted += [lines[-1]] * kept.issuperset(inside)
        text = "\n".join([*lines, *["# </feature>"] * len(inside), ""])
        assert with_features(text, kept).splitlines() == wanted
