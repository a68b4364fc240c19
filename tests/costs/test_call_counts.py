from stripe_gym import baselines
from stripe_gym.grading import Check, grade_fairly
from stripe_gym.grading.checks import CallCounts
from stripe_gym.grading.fairness import current_try
from stripe_gym.grading.trial import Trial
from stripe_gym.report.regrading import regrade
from stripe_gym.rollout import evaluate
from stripe_gym.runs.folder import RunFolder
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack
from stripe_gym.staging import add_app_endpoint

API = "https://api.stripe.com/v1"
PAGE = """<link rel="icon" href="data:,"><script src="https://js.stripe.com/v3/"></script>
<script>Stripe("KEY").retrievePaymentIntent("pi_1_secret_2").then(() => fetch("/done"))</script>"""


def new_account():
    return Account("counts", 1_900_000_000, Profile("Shop"))


def test_a_result_counts_the_submission_alone_and_regrading_measures_an_old_one(counted, tmp_path):
    done = evaluate(counted, baselines.noop, out=tmp_path, seeds=[0], workers=0)
    (result,), (trajectory,), folder = done.results, done.trajectories, RunFolder(tmp_path)
    old = [dict(result), dict(trajectory["extra"])]
    assert [(each.pop("stripe_calls"), each.pop("operations")) for each in old] == [(3, 2)] * 2
    folder.replace_results([old[0]])
    folder.replace_trajectory(result, trajectory | {"extra": old[1]})
    assert regrade(tmp_path).changes == []
    assert (folder.results(), folder.trajectory(result)) == ([result], trajectory)


def test_what_counts_as_a_call_and_as_an_operation():
    add_app_endpoint(account := new_account(), "whsec_" + "a" * 32, ["customer.created"])
    workspace = pack({"index.html": PAGE.replace("KEY", account.publishable_key)})

    def grade():
        with Trial(account, workspace) as trial:
            assert trial.start("python -m http.server 4242").ok
            trial.stripe.v1.customers.create()
            trial.settle()  # One webhook.
            visitor = trial.visitor()
            visitor.open("/")  # A page and its fetch. Stripe.js's call is not the app's.
            assert visitor.until(lambda: any(each.path == "/done" for each in visitor.sent))
            trial.run("ls")
            key, as_a_page = account.secret_key, "-H 'Origin: http://localhost'"
            job = f"curl -u {key}: {API}/nowhere; curl {as_a_page} {API}/balance?key={key}"
            assert trial.run(job, gives_up=True).ok
        return [Check("ran", 1, True)]

    assert grade_fairly(grade, workspace).counts == CallCounts(stripe_calls=2, operations=4)


def test_only_the_try_that_stands_is_counted():
    workspace, calls = pack({"a": ""}), [2, 1]

    def grade():
        current_try().host_was_slow = True
        with Trial(new_account(), workspace) as trial:
            trial.run(f"curl {API}/balance; " * calls.pop(0), gives_up=True)
        return [Check("fails", 1, False)]

    assert grade_fairly(grade, workspace).counts == CallCounts(1, 1)


def test_a_grader_that_runs_no_app_measures_nothing():
    assert "stripe_calls" not in grade_fairly(lambda: [Check("a", 1, True)], b"").as_info()
