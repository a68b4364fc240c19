"""A task whose app makes as many calls to Stripe as each request asks for."""

from typing import ClassVar

from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, Profile
from stripe_gym.snapshot import pack

SERVER = """
import http.server, json, subprocess, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        for _ in range(asked.get("calls", 0)):
            subprocess.run(["curl", "-su", sys.argv[1] + ":", "https://api.stripe.com/v1/balance"])
        self.send_response(200)
        self.end_headers()

http.server.HTTPServer(("", 4242), Handler).serve_forever()
"""


class CountedTask:
    category = "Test"
    grader_revision = 1
    settings: ClassVar = {"level": range(1, 11)}
    max_steps = 10
    files: ClassVar = {"server.py": SERVER}
    setup = ""
    text = "Leave it as it is."
    private_accounts = ()
    sites: ClassVar = {}

    def __init__(self, instance):
        self.info = {"level": instance.settings.get("level", 1)}
        self.account = Account("counted", 1_830_000_000, Profile("Shop"))

    def milestones(self, progress):
        return {}

    def grade(self, snapshot):
        works = self.serves(snapshot.workspace)
        return [
            Check("it serves as the starting code does", 1, works == self.serves(pack(self.files)))
        ]

    def serves(self, workspace):
        with Trial(self.account.copy(), workspace) as trial:
            assert trial.start(f"python -IS server.py {self.account.secret_key}").ok
            return [trial.request("POST", "/", {"calls": calls}).ok for calls in (3, 0)]
