import asyncio

import pytest

from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack

SERVER = """
import http.server, functools, json, sqlite3, sys, time, stripe

@functools.cache
def database():
    return sqlite3.connect("app.db", isolation_level=None, check_same_thread=False)

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        wanted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(201)
        self.end_headers()
        while wanted == "drip":
            self.wfile.write(b" ")
            time.sleep(0.1)
        if wanted == "customer":
            wanted = json.dumps({"id": stripe.StripeClient(sys.argv[1]).v1.customers.create().id})
        if wanted == "time":
            wanted = str(time.time())
        if isinstance(wanted, dict):
            wanted = json.dumps(database().execute(wanted["sql"]).fetchall())
        self.wfile.write(wanted.encode())

http.server.ThreadingHTTPServer(("", 4242), Handler).serve_forever()
"""


@pytest.fixture
def trial():
    account = Account("trial", 1_900_000_000, Profile("Shop"))
    with Trial(account, pack({"server.py": SERVER})) as running:
        yield running


def test_the_grader_drives_a_server_and_reads_what_it_did_in_stripe(trial):
    assert trial.request("POST", "/", "customer").status == 0
    assert trial.start(f"python server.py {trial.account.secret_key}").ok
    reply = trial.request("POST", "/", "customer")
    assert reply.status == 201
    assert [each.id for each in trial.stripe.v1.customers.list()] == [reply.fields["id"]]
    for unusable in ("[" * 99 + "]" * 99, '{"a": NaN}', '{"a": "\\ud800"}', "<html>"):
        assert trial.request("POST", "/", unusable).json is None
    assert trial.request("POST", "/", " " * (5 << 20)).text == "a reply over 4 MiB"


def test_a_server_that_does_not_start_says_why(trial):
    started = trial.start("python nowhere.py")
    assert not started.ok and "No such file" in started.output


def test_a_server_can_start_after_one_that_failed(trial):
    assert not trial.start("false").ok
    assert trial.start("python server.py").ok


def test_files_and_databases_are_read_inside_the_sandbox(trial):
    assert trial.write("in/rows.sql", "create table t(a); insert into t values ('é'), (2);")
    assert trial.run("sqlite3 app.db < in/rows.sql; cd /tmp; echo .mode csv > ~/.sqliterc").ok
    assert trial.run("pwd; date +%Y").output == "/workspace\n2030\n"
    assert trial.query("app.db", "select a from t") == [{"a": "é"}, {"a": 2}]
    assert trial.query("app.db", "select a from t where 0") == []
    assert trial.query("app.db", "select b from t") is None
    assert trial.query("missing.db", "select 1") is None
    assert (trial.read("missing.db"), trial.read("server.py")) == (None, SERVER.encode())


def test_a_server_that_hangs_is_given_up(trial):
    assert trial.start("python server.py").ok
    assert trial.request("POST", "/", "drip", seconds=0.5).text == "nothing within 0.5 s"
    trial.idle_seconds = 1
    assert trial.request("POST", "/", "drip", seconds=300).text == "nothing within 1 s"
    assert trial.request("POST", "/", "quick").text == "the server had stopped answering"


def test_a_server_that_never_listens_is_given_up(trial):
    trial.idle_seconds = 1
    assert "killed after 1 s of doing nothing" in trial.start("sleep 999").output


def test_the_grader_can_crash_a_program_while_stripe_holds_its_answer(trial):
    async def crash_before_answering(request, stripe):
        response = stripe(request)
        await asyncio.to_thread(trial.crash)
        return response

    trial.intercept(crash_before_answering)
    create = f"curl -s https://api.stripe.com/v1/customers -u {trial.account.secret_key}: -d name=A"
    assert not trial.run(f"touch before; {create}; touch after").ok
    assert (trial.read("before"), trial.read("after")) == (b"", None)
    assert [each.name for each in trial.stripe.v1.customers.list()] == ["A"]


def test_pipes_in_place_of_files_are_given_up(trial, monkeypatch):
    assert trial.run("mkfifo pipe").ok
    monkeypatch.setattr("stripe_gym.grading.trial.REPLY_SECONDS", 0.2)
    assert [trial.read("pipe"), trial.read("pipe"), trial.read("server.py")] == [None] * 3


def test_a_write_waits_for_the_lock_of_nodes_sqlite(trial):
    assert trial.run("sqlite3 app.db 'create table t(a)'; mkdir app.db.lock").ok
    trial.run("(sleep 0.3; sqlite3 app.db 'insert into t values (1)'; rmdir app.db.lock) &")
    assert trial.query("app.db", "insert into t values (2)") == []
    assert trial.query("app.db", "select a from t") == [{"a": 1}, {"a": 2}]


def test_a_request_can_move_both_clocks_first(trial):
    assert trial.start("python server.py").ok
    later = trial.account.now + 86_400
    assert later <= trial.request("POST", "/", "time", after=86_400).json < later + 600
    assert trial.account.now == later


def test_a_backup_is_restored_under_an_open_connection(trial):
    assert trial.run_sqlite("a.db", "pragma journal_mode=wal; create table t(a);")
    assert trial.run_sqlite("a.db", "insert into t values (1);")
    assert trial.run_sqlite(
        "b.db", "pragma journal_mode=wal; create table s(a); create table t(b);"
    )
    assert trial.restore_sqlite("app.db", "a.db")
    trial.crash()
    assert trial.start("python server.py").ok

    def sql(statement):
        return trial.request("POST", "/", {"sql": statement}).json

    assert trial.restore_sqlite("app.db", "a.db")
    version = sql("pragma schema_version")
    sql("insert into t values (2)")
    assert trial.restore_sqlite("app.db", "a.db")
    assert (sql("select * from t"), sql("pragma schema_version")) == ([[1]], version)
    sql("alter table t add column more")
    assert trial.restore_sqlite("app.db", "a.db")
    assert sql("select * from t") == [[1]]
    assert trial.restore_sqlite("app.db", "b.db")
    assert sql("select b from t") == []
    assert not trial.restore_sqlite("app.db", "server.py")
