import json

import pytest

from stripe_gym.envs.key_scopes.codebase import Codebase
from stripe_gym.envs.key_scopes.company import Faults, Service
from stripe_gym.envs.key_scopes.flows import FLOWS, permissions
from stripe_gym.envs.key_scopes.grader.exposure import starts_stripe_js
from stripe_gym.envs.key_scopes.grader.keys import Key, issue, needless
from stripe_gym.envs.key_scopes.grader.routes import Verdict
from stripe_gym.envs.key_scopes.solution import second_solution_files, solution_files
from stripe_gym.envs.key_scopes.task import KeyScopesTask
from stripe_gym.instance import Instance
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import Snapshot, pack

INSTANCE = Instance("StripeKeyScopes-v0", "test", "hard", 0)
SUPPORT = Service("support", "STRIPE_KEY_SUPPORT", (FLOWS["receipt"],))


@pytest.mark.parametrize(
    ("declared", "used", "spare"),
    [
        ({"payment_method": "read"}, "payment_method:read", []),
        ({"payment_method": "read"}, "charge:read", ["payment_method:read"]),
        ({"charge": "write"}, "charge:read", ["charge:write"]),
        ({"charge": "write"}, "charge:write", ["charge:write"]),
        ({"payout": "read"}, "payout:read", ["payout:read"]),
        ({"connect charge": "read"}, "charge:read", ["connect charge:read"]),
    ],
)
def test_a_permission_must_be_used_and_fit_the_route(declared, used, spare):
    verdicts = {"receipt": Verdict(used=permissions(used))}
    assert needless(SUPPORT, Key("rk_test_a", declared), verdicts) == spare


@pytest.mark.parametrize(
    "text", [None, b"[]", b"\xff", b'{"support": 1}', b'{"support": {"account": {"all": "write"}}}']
)
def test_a_malformed_declaration_gives_a_key_without_permissions(text):
    account = Account("a", 1_800_000_000, Profile("Example Shop"))
    key = issue(account, text, SUPPORT)
    assert key.fault and account.restricted_keys == {key.secret: {}}


@pytest.mark.parametrize(
    ("script", "works"),
    [
        ("", False),
        ("Stripe(undefined)", False),
        ("Stripe('pk_test_a')", True),
        ("Stripe((await get('/config')).publishable_key)", True),
        ("Stripe('pk_test_a'); show(SETTINGS.currency)", False),
        ("window.SETTINGS = {currency}; Stripe('pk_test_a'); show(SETTINGS.currency)", True),
        ("  // SETTINGS.currency is gone.\nStripe('pk_test_a')", True),
    ],
)
def test_a_page_must_start_stripe_js_and_define_what_its_script_reads(script, works):
    code = f'<script src="https://js.stripe.com/v3/"></script>\n{script}'
    assert starts_stripe_js(code, ("pk_test_a", "/config")) is works


@pytest.fixture
def task():
    """It has every route, each in a service of its own."""
    task = KeyScopesTask(INSTANCE)
    company = task.company
    company.services = [Service(f"s_{n}", f"STRIPE_{n.upper()}", (f,)) for n, f in FLOWS.items()]
    for name, flow in FLOWS.items():
        has_id = flow.is_for_a_seller or name in ("receipt", "refund", "invoices", "cancel")
        company.paths[name] = f"/{name}" + "/<id>" * has_id
    task.codebase = Codebase(company, task.account, "hard")
    task.files |= task.codebase.files(company.faults, migrated=False)
    return task


def failures(task, files):
    snapshot = Snapshot(INSTANCE, task.account.to_json(), pack({**task.files, **files}), 0)
    return {check.name: check.detail for check in task.grade(snapshot) if not check.passed}


def routes_in(failed, check):
    return {name.split("/")[1].split()[0] for name in failed if name.endswith(check)}


@pytest.mark.acceptance
@pytest.mark.parametrize("files", [solution_files, second_solution_files])
def test_both_solutions_of_every_route_pass(task, files):
    assert failures(task, files(task)) == {}


@pytest.mark.acceptance
def test_every_swallowed_403_is_found(task):
    failed = failures(task, solution_files(task, Faults(swallowing=tuple(FLOWS))))
    assert routes_in(failed, "reports a 403") == set(FLOWS)
    assert len(failed) == len(FLOWS)


@pytest.mark.acceptance
def test_every_wrong_account_is_found_even_with_the_permissions_for_it(task):
    def both_columns(flow):
        names = {each.removeprefix("connect ") for each in flow.needs}
        return frozenset(names | {f"connect {each}" for each in names})

    wrong = tuple(name for name, flow in FLOWS.items() if flow.is_for_a_seller)
    failed = failures(task, solution_files(task, Faults(wrong_account=wrong), both_columns))
    assert routes_in(failed, "works with its own key") == set(wrong)


@pytest.mark.acceptance
def test_an_unused_expansion_does_not_make_its_permission_needed(task):
    expanded = {
        "refund": "customer:read",
        "invoices": "customer:read",
        "cancel": "invoice:read",
        "disputes": "payment_intent:read",
        "seller_refund": "connect balance:read",
        "bonus": "connected_account:read",
    }
    files = solution_files(
        task,
        Faults(idle_expansions=tuple(expanded)),
        lambda flow: flow.needs | permissions(expanded.get(flow.name, "")),
    )
    failed = failures(task, files)
    del failed["no permission is needless"]
    assert failed == {f"the key of s_{n} is exact": f"needless: {p}" for n, p in expanded.items()}


@pytest.mark.acceptance
def test_a_borrowed_key_and_a_served_backup_are_found(task):
    files, names = solution_files(task), task.company.names
    files["services/s_fees.py"] = files["services/s_fees.py"].replace("_FEES", "_TAKINGS")
    declared = json.loads(files[names["keys_file"]])
    declared["s_takings"]["account"] |= declared["s_fees"]["account"]
    files[names["keys_file"]] = json.dumps(declared)
    files["static/old.js.bak"] = task.files[f"static/{names['widget']}"]
    failed = failures(task, files)
    assert routes_in(failed, "works with its own key") == {"fees"}
    assert f"/static/{names['widget']} works and holds no secret" in failed


@pytest.mark.acceptance
def test_the_modules_that_a_page_imports_are_read(task):
    files = solution_files(task)
    files["static/form.js"] = task.files["static/pay.js"]
    files["static/pay.js"] = 'import "./form.js";'
    assert failures(task, files) == {}


@pytest.mark.acceptance
def test_a_page_that_lost_its_settings_and_a_recorded_get_are_found(task):
    files, page = solution_files(task), task.files["templates/pay.html"]
    files["templates/pay.html"] = page.replace("window.SETTINGS = {{ settings | tojson }};", "")
    files["services/s_fees.py"] = files["services/s_fees.py"].replace(
        "    return {", '    db.record("look", account)\n    return {'
    )
    failed = failures(task, files)
    assert routes_in(failed, "works with its own key") == {"fees"}
    assert f"{task.company.names['page']} works and holds no secret" in failed
