"""Random writes, checked against a plain model of what an account should hold."""

import json
import random
from contextlib import suppress

import pytest

from stripe_gym.simulator import Account
from stripe_gym.simulator.api.lists import list_objects

KINDS = ("product", "tax_rate", "note")


class AbandonedError(Exception):
    pass


def random_write(rng):
    """Few ids and times, so that ids are used again and objects tie."""
    action = rng.choice(("add", "add", "add unlisted", "save", "delete", "emit", "flush", "draw"))
    obj = {"id": f"id_{rng.randrange(12)}", "object": rng.choice(KINDS)}
    return action, obj | {"created": rng.randrange(4), "name": "x" * rng.randrange(9)}


def write(account, action, obj):
    current = account.find(obj["object"], obj["id"])
    if action.startswith("add"):
        account.add(obj, listed=action == "add")
    elif action == "save" and current:
        account.save(current | {"name": obj["name"]}, private={"was": current["name"]})
    elif action == "delete" and current:
        account.delete(current)
    elif action == "emit":
        account.emit("product.noted", obj)
    elif action == "flush":
        account.flush_events()
    elif action == "draw":
        account.new_id(obj["id"])


def run_nested(account, rng, depth=0):
    """Runs a transaction that may fail, as may those inside it. Returns the writes that stand."""
    kept = []
    with suppress(AbandonedError), account.transaction():
        for _ in range(rng.randrange(8)):
            if depth < 3 and rng.random() < 0.3:
                kept += run_nested(account, rng, depth + 1)
            else:
                kept.append(random_write(rng))
                write(account, *kept[-1])
        if rng.random() < 0.4:
            kept = []
            raise AbandonedError
    return kept


@pytest.mark.parametrize("seed", range(10))
def test_failed_transactions_at_any_depth_leave_no_trace(account, seed):
    rng, twin = random.Random(seed), account.copy()
    for _ in range(15):
        kept = run_nested(account, rng)
        with twin.transaction():
            for action, obj in kept:
                write(twin, action, obj)
        assert account.to_json() == twin.to_json()
        assert [account.ids(kind) for kind in KINDS] == [twin.ids(kind) for kind in KINDS]
        assert (account._store.size, account._store.count) == (twin._store.size, twin._store.count)


@pytest.mark.parametrize("seed", range(10))
def test_pages_are_newest_first_and_ties_go_to_the_last_added(account, seed):
    rng, added = random.Random(seed), {}
    for _ in range(60):
        action, obj = random_write(rng)
        write(account, action, obj | {"object": "note"})
        if action.startswith("add"):
            added.pop(obj["id"], None)
            added[obj["id"]] = (obj["created"], action == "add")
        if rng.random() < 0.1:
            account = rng.choice((account.copy(), Account.from_json(account.to_json())))
    order = sorted(added, key=lambda one: added[one][0])[::-1]
    assert account.ids("note") == order
    assert list(json.loads(account.to_json())["objects"]["note"]) == list(added)

    def shown(ids):
        return [one for one in ids if added[one][1] and account.find("note", one)]

    def page(**cursor):
        found = list_objects(account, "note", {"limit": 3, **cursor}, "/v1/notes")
        return [one["id"] for one in found["data"]], found["has_more"]

    assert page() == (shown(order)[:3], len(shown(order)) > 3)
    for place, cursor in enumerate(order):
        newer, older = shown(order[:place]), shown(order[place + 1 :])
        assert page(starting_after=cursor) == (older[:3], len(older) > 3)
        assert page(ending_before=cursor) == (newer[-3:], len(newer) > 3)


def test_reading_all_objects_is_not_disturbed_by_writes(account):
    for number in range(3):
        account.add({"id": f"old_{number}", "object": "note", "created": number})
    seen = []
    for note in account.all("note"):
        seen.append(note["id"])
        account.add({"id": f"after_{note['id']}", "object": "note", "created": 0})
    assert seen == ["old_2", "old_1", "old_0"]


@pytest.mark.parametrize("seed", range(10))
def test_no_write_is_missed_by_a_reader_that_follows_the_writes(account, seed):
    rng, marks, followed, saved = random.Random(seed), {}, {}, account.copy()
    for _ in range(60):
        for _ in range(rng.randrange(4)):
            with suppress(AbandonedError), account.transaction():
                for _ in range(rng.randrange(4)):
                    write(account, *random_write(rng))
                if rng.random() < 0.4:
                    raise AbandonedError
        if rng.random() < 0.1:
            saved, earlier = account.copy(), saved
            account.restore(earlier)
        for (_, kind), ids in account.written_since(marks, KINDS).items():
            assert ids == [each for each in account.ids(kind)[::-1] if each in ids]
            followed |= {(kind, each): account.get(each, kind) for each in ids}
        held = {(kind, i): account.get(i, kind) for kind in KINDS for i in account.ids(kind)}
        assert held.items() <= followed.items()
        assert account.written_since(marks, KINDS) == {}
