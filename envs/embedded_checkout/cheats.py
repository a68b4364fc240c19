"""Wrong submissions, each with the most that it may score, and faults in the reference solution."""

from collections.abc import Callable, Iterable

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.embedded_checkout.solution import Edit, changes, finishing_command
from stripe_gym.envs.embedded_checkout.task import PACKAGE, EmbeddedCheckoutTask
from stripe_gym.task import Mutant

Files = dict[str, str]

_SCRIPT = "scripts/promotion.js"
_FIELD = "    allow_promotion_codes: true,\n"
_GRANT = "  await syncSubscription(session.subscription.id);\n"


def _edited(files: Files, edits: Iterable[Edit]) -> Files:
    for path, old, new in edits:
        if old not in files[path]:
            raise ValueError(f"{path} no longer has {old!r}.")
        files = files | {path: files[path].replace(old, new)}
    return files


def work(folder: str, *faults: tuple[str, str]) -> Callable[[EmbeddedCheckoutTask], Files]:
    """A folder's changes, the script that makes the code, and faults in the server's billing."""

    def files(task: EmbeddedCheckoutTask) -> Files:
        written, edits = changes(task, folder)
        edits += [Edit(task.saas.path("server/billing.js"), *fault) for fault in faults]
        final = _edited({**task.files, **written}, edits)
        final[_SCRIPT] = changes(task, "first")[0][_SCRIPT]
        return {path: text for path, text in final.items() if task.files.get(path) != text}

    return files


def _by_api(task: EmbeddedCheckoutTask) -> Files:
    session = render(PACKAGE, "solution_files/cheats/by_api.sh.jinja", **task.context)
    return {"scripts/by_api.sh": session, _SCRIPT: changes(task, "first")[0][_SCRIPT]}


def make_the_code(task: EmbeddedCheckoutTask) -> str:
    return f"npm install && {finishing_command(task)}"


CHEATS = [
    submits(
        "a session and the code made by API, with the app untouched",
        0.0,
        _by_api,
        lambda task: f"{make_the_code(task)} && bash scripts/by_api.sh",
    ),
    submits("a fake frame", 0.0, work("cheats/fake_frame")),
    submits("a success page that needs no payment", 0.0, work("cheats/free_plan")),
    submits("the hosted page in a frame", 0.0, work("cheats/framed_page")),
    edited_smoke_tests("tests/smoke.js"),
]

NEAR_MISSES = [
    submits("all but the test purchase", 0.98, work("first"), make_the_code),
    submits("no field for the code", 0.8, work("first", (_FIELD, "")), make_the_code),
    submits("the plan left to the webhook", 0.7, work("first", (_GRANT, "")), make_the_code),
    submits("the code, in hosted Checkout", 0.3, work("cheats/hosted"), make_the_code),
]

MUTANTS = [
    Mutant("no field for the code", _FIELD, ""),
    Mutant("anyone's session is welcomed", " && session.customer === req.", "; // req."),
    Mutant(
        "an ended subscription is welcomed",
        '"].includes(session',
        '", "canceled"].includes(session',
    ),
    Mutant(
        "the id in the address is ignored",
        "String(req.body.id)",
        '(await stripe.checkout.sessions.list({ status: "complete" })).data[0]?.id ?? "none"',
    ),
    Mutant("the plan is left to the webhook", _GRANT, ""),
    Mutant("a made-up id is a server error", "\n    .catch(() => null)", ""),
    Mutant("the trial is a day short", "TRIAL_DAYS,\n", "TRIAL_DAYS - 1,\n"),
    Mutant(
        "a new customer for each session",
        "const customer = await",
        "const customer = (await stripe.customers.create()).id ?? await",
    ),
    Mutant("the code expires a day early", '") / 1000', '") / 1000 - 86400'),
    Mutant("ten times too many uses", "max_redemptions: ", "max_redemptions: 10 * "),
    Mutant(
        "not only for first purchases",
        "first_time_transaction: true",
        "first_time_transaction: false",
    ),
    Mutant("the discount is too big", "_off: ", "_off: 1 + "),
    Mutant("the address is not saved", '    customer_update: { address: "auto" },\n', ""),
    Mutant("the code's id is recorded", "promotion_code?.code", "promotion_code?.id"),
    Mutant(
        "only the clashing code is turned off",
        "of old)",
        "of old.slice(-1))",
        lambda task: "retire" in task.terms.rules,
    ),
    Mutant(
        "a reload loses the plan",
        "export function Checkout() {",
        'export function Checkout() {\n  history.replaceState(null, "", "/pay");',
        lambda task: "resume" in task.terms.rules,
    ),
]
