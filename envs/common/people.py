"""Invented customers. The splits have none in common."""

import itertools
import random
from typing import NamedTuple

from stripe_gym.envs.common.accounts import slug

_GIVEN_NAMES = {
    "train": "Ada Bruno Chloé Dev Elif Farid Greta Hugo Imani Jonas Keiko Luis Maeve Nils Oona "
    "Priya Quentin Rosa Sami Tomás",
    "test": "Anouk Björn Cleo Dario Esme Fynn Gita Haruto Inés Jude Kofi Lena Milo Noor Otto "
    "Paloma Rafi Sunniva Theo Zoë",
}
_FAMILY_NAMES = {
    "train": "Applewick Birchmoor Cobbleton Dunwhistle Elderfen Foxmere Gullhaven Hazelby "
    "Ivorydale Jumblewood Kettleby Lindenmüller McTumble Nettlecombe O'Pebble Plumridge",
    "test": "Quillfeather Rushwater Sorrelton Thimbleby Umberfield Vetchling Wrenhollow "
    "Yarrowgate Zinnberg D'Acorn MacThistle Brückenfeld Cloverdown Dapplemere Fernwhistle Mossby",
}


class Person(NamedTuple):
    given: str
    family: str
    email: str  # In lower case.

    @property
    def name(self) -> str:
        return f"{self.given} {self.family}"


def people(split: str, count: int, rng: random.Random) -> list[Person]:
    """Up to 320 people, no two with the same name or address."""
    names = list(itertools.product(_GIVEN_NAMES[split].split(), _FAMILY_NAMES[split].split()))
    return [
        Person(given, family, f"{slug(given)}.{slug(family)}@example.com")
        for given, family in rng.sample(names, count)
    ]
