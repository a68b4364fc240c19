"""Sums of money, as different people write them."""

import random
from collections.abc import Sequence

from stripe_gym.simulator.currency import decimals, major_units

_SYMBOLS = {"usd": "$", "cad": "$", "aud": "$", "eur": "€", "gbp": "£", "jpy": "¥"}
_UNITS = {"$": "dollars", "€": "euros", "£": "pounds", "¥": "yen"}
_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
    """.split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_MOST_IN_WORDS = 999


def plain(amount: int, currency: str) -> str:
    return f"{major_units(amount, currency)} {currency.upper()}"


def written(amount: int, currency: str, home: str, style: str) -> str:
    """A sum in a currency other than `home` always says which."""
    figure, symbol = major_units(amount, currency), _SYMBOLS.get(currency, "")
    if not symbol or (currency != home and (symbol == "$" or style == "bare")):
        return plain(amount, currency)
    whole, cents = divmod(amount, 10 ** decimals(currency))
    short, unit = figure if cents else whole, _UNITS[symbol]
    if style == "words" and 1 < whole <= _MOST_IN_WORDS:
        small = "p" if currency == "gbp" else " cent" if cents == 1 else " cents"
        return f"{_in_words(whole)} {unit}" + (f" and {cents}{small}" if cents else "")
    return {
        "bare": f"{figure}",
        "code": plain(amount, currency),
        "code_first": f"{currency.upper()} {short}",
        "comma": f"{figure} {currency.upper()}".replace(".", ","),
        "symbol": f"{symbol}{short}",
        "unit": f"{figure if whole == 1 else short} {unit}",
        "words": f"{symbol}{figure}",
    }[style]


class Sums:
    """One writer's, in one note."""

    def __init__(self, currency: str, home: str, styles: Sequence[str], rng: random.Random) -> None:
        self._currency, self._home, self._rng = currency, home, rng
        self._style = rng.choice(styles)

    def of(self, amount: int) -> str:
        return written(amount, self._currency, self._home, self._style)

    def part(self, amount: int, total: int) -> str:
        """It may leave the reader to work `amount` out."""
        whole = f"of the {self.of(total)}"
        for times, share in ((2, "half"), (3, "a third"), (4, "a quarter")):
            if amount * times == total:
                return f"{share} {whole}"
        if self._rng.random() < 0.3:
            return f"all but {self.of(total - amount)} {whole}"
        return f"{self.of(amount)} {whole}"


def _in_words(number: int) -> str:
    if number < len(_SMALL):
        return _SMALL[number]
    if number < 100:
        tens, rest = divmod(number, 10)
        return _TENS[tens - 2] + (f"-{_SMALL[rest]}" if rest else "")
    hundreds, rest = divmod(number, 100)
    return f"{_SMALL[hundreds]} hundred" + (f" and {_in_words(rest)}" if rest else "")
