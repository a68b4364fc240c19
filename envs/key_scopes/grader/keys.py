"""Issues the keys that a submission declares, and finds what they hold in vain."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from stripe_gym.envs.key_scopes.company import Service
from stripe_gym.envs.key_scopes.flows import Permissions
from stripe_gym.envs.key_scopes.grader.routes import Verdict
from stripe_gym.simulator import Account, create_restricted_key


@dataclass(frozen=True)
class Key:
    secret: str
    declared: Mapping[str, str]
    fault: str = ""  # Why its declaration was refused, which leaves it with no permissions.


def issue(account: Account, keys_file: bytes | None, service: Service) -> Key:
    try:
        entry = json.loads(keys_file or b"").get(service.name, {})
        key = create_restricted_key(account, entry.get("account", {}), entry.get("connected", {}))
    except (ValueError, AttributeError, RecursionError) as error:
        fault = f"its declaration cannot be read: {str(error)[:100]!a}"
        return Key(create_restricted_key(account, {}), {}, fault)
    return Key(key, dict(account.restricted_keys[key]))


def needless(service: Service, key: Key, verdicts: Mapping[str, Verdict]) -> list[str]:
    needed: Permissions = frozenset()
    for flow in service.flows:
        verdict = verdicts[flow.name]
        needed |= verdict.used & (flow.needs | flow.others)
        if verdict.fault:  # It may have stopped before it came to use them.
            needed |= flow.needs
    declared = [f"{name}:{access}" for name, access in sorted(key.declared.items())]
    return [each for each in declared if each not in needed]
