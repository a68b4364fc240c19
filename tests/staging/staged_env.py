"""A task with staging, whose app refunds on request and logs its webhooks."""

from typing import ClassVar

from stripe_gym.grading import Check
from stripe_gym.grading.trial import Trial
from stripe_gym.simulator import Account, Profile
from stripe_gym.staging import add_app_endpoint

SECRET = "whsec_" + "7" * 32
# It calls without the SDK, which would retry, and take a second to import.
APP = """
import hmac, json, os, sys, time, urllib.error, urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status, text = self.hear(body) if "webhooks" in self.path else (200, self.call(body))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())

    def hear(self, body):
        header = self.headers.get("Stripe-Signature", "t=0,v1=")
        signed = dict(part.split("=") for part in header.split(","))
        right = hmac.new(SECRET.encode(), signed["t"].encode() + b"." + body, "sha256").hexdigest()
        if signed["v1"] != right or abs(time.time() - int(signed["t"])) > 300:
            return 400, ""
        event = json.loads(body)
        with open("heard", "a") as heard:
            print(event["type"], event.get("account", "own"), int(time.time()), file=heard)
        return (500 if os.path.exists("broken") else 200), ""

    def call(self, body):
        headers = {"Authorization": "Bearer " + KEY, "Idempotency-Key": self.headers["Key"]}
        request = urllib.request.Request("https://api.stripe.com" + self.path, body, headers)
        try:
            return f"{urllib.request.urlopen(request).status}\\n"
        except urllib.error.HTTPError as error:
            return f"{error.code}\\n"
        except OSError:
            return "lost\\n"

ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
UP = """
for port in "$@"; do python -S app.py $port &>/dev/null & done
for port in "$@"; do until { : </dev/tcp/localhost/$port; } 2>/dev/null; do sleep 0.02; done; done
"""


class StagedTask:
    category = "Test"
    grader_revision = 1
    settings: ClassVar = {}
    text = "Try the staging command."
    max_steps = 1000
    setup = ""
    private_accounts = ()
    sites: ClassVar = {}
    staging = True

    def __init__(self, instance):
        self.account = Account("staging", 1_830_000_000, Profile("Shop"))
        add_app_endpoint(self.account, SECRET, ["customer.created"])
        keys = f"KEY, SECRET = {self.account.secret_key!r}, {SECRET!r}\n"
        self.files = {"app.py": keys + APP, "up": UP}

    def milestones(self, progress):
        return {}

    def grade(self, snapshot):
        with Trial(self.account.copy(), snapshot.workspace) as trial:
            ran = trial.run("staging wait 1d")
        return [Check("staging works in grading", 1, ran.ok, ran.output)]
