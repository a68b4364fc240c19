"""Checks a product itself, for its tests and `scripts/product.py`. Each yields its problems."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager

from stripe_gym.envs.products.faults import KINDS, Fault
from stripe_gym.envs.products.grader import Outcome, ProductGrader, grader_for, scenarios_of
from stripe_gym.envs.products.installation import Installation
from stripe_gym.envs.products.markers import marked_features
from stripe_gym.envs.products.product import Product
from stripe_gym.envs.products.scoring import asked_for
from stripe_gym.instance import Instance
from stripe_gym.snapshot import Snapshot, pack

_SETS_OF_FEATURES = 30


def whole(product: Product, seed: int, missing: Collection[str] = ()) -> Installation:
    """A company whose handbook has every feature."""
    instance = Instance(product.name, "test", "hard", seed)
    return Installation.draw(instance, product, product.features, missing)


def running(
    installation: Installation, files: Mapping[str, str]
) -> AbstractContextManager[ProductGrader]:
    return grader_for(installation, Snapshot(installation.instance, "", pack(files), 0)).opened()


def problems_on_paper(product: Product) -> Iterator[str]:
    """What can be told without running the app."""
    marked = {name for text in product.source.values() for name in marked_features(text)}
    yield from (f"No feature is named {name}." for name in marked - product.features.keys())
    names = Counter(fault.name for fault in product.faults)
    yield from (f"Two faults are named {name}." for name, count in names.items() if count > 1)
    policies = Counter(fault.policy for fault in product.faults)
    for policy in product.module("business").POLICIES:
        if policies[policy] != 1:
            yield f"The policy {policy} has {policies[policy]} faults, and needs one."
    keys = {each.key for each in scenarios_of(whole(product, 0))}
    for fault in product.faults:
        yield from (f"{fault.name}: no scenario is {key}." for key in set(fault.breaks) - keys)
        if fault.kind not in KINDS or any("migrat" in path for path in fault.paths):
            yield f"{fault.name} has an unknown kind, or changes a migration."
    found = (each for seed in range(_SETS_OF_FEATURES) for each in _misfits(product, seed))
    yield from dict.fromkeys(found)


def _misfits(product: Product, seed: int) -> Iterator[str]:
    """Faults must apply together, and have a scenario, whichever features there are."""
    rng = random.Random(seed)
    features = [each for each in product.features if not seed or rng.random() < 0.7]
    installation = Installation.draw(Instance("", "test", "hard", seed), product, features)
    faults, keys = installation.possible_faults, {each.key for each in scenarios_of(installation)}
    for fault in faults:
        if keys.isdisjoint(fault.breaks):
            yield f"{fault.name} can be drawn without its scenarios."
    others = [each for each in faults if each.policy not in installation.company.rules]
    for some in (faults, others):
        try:
            installation.with_faults(some).start  # noqa: B018
        except ValueError as error:
            yield str(error)


def alone(sound: Installation, faults: Sequence[Fault]) -> Iterator[tuple[Fault, list[Outcome]]]:
    """How each fault's own scenarios end, with no other fault in the code."""
    with running(sound, sound.start) as g:
        deployed = sound.start
        for fault in faults:
            faulty = sound.with_faults([fault])
            g.redeploy({path: t for path, t in faulty.start.items() if t != deployed[path]})
            deployed = faulty.start
            outcomes = g.play(asked_for(faulty))
            if g.is_given_up:
                raise ValueError(f"{fault.name} stops the app: {list(outcomes.values())}")
            yield fault, list(outcomes.values())


def problems_of_fault(fault: Fault, outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield from (f"{fault.name} passes “{each.name}”." for each in outcomes if not each.problem)
    harms = {harm.kind.value for each in outcomes for harm in each.harms}
    yield from (f"{fault.name} does {kind}, unlisted." for kind in harms - set(fault.harms))
