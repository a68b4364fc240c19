import io
import json
import tarfile

import pytest

from stripe_gym.sandbox import Sandbox, offered

KEY = "export $(cat .env)"
PYTHON_CALL = """
import os, stripe
stripe.api_key = os.environ["STRIPE_SECRET_KEY"]
stripe.Customer.create()
print(os.path.realpath(stripe.__file__))
"""
NODE_CALL = """
const stripe = require("stripe")(process.env.STRIPE_SECRET_KEY);
stripe.customers.create().then(({ created }) => {
  console.log(require("stripe").PACKAGE_VERSION ?? stripe.VERSION, Date.now() / 1000 - created);
});
"""
SERVER = """
require("dotenv").config({ quiet: true });
const database = new (require("node-sqlite3-wasm").Database)("shop.db");
const app = require("express")();
app.get("/", (_, reply) => reply.json(database.all("select * from items")));
app.listen(process.env.PORT, () => console.log("listening"));
"""
VERSION = "python -c 'from importlib.metadata import version; print(version(\"stripe\"))'"


@pytest.mark.parametrize("version", offered.versions("pip", "stripe")[:-1])
def test_an_older_python_sdk_reaches_the_simulator(player, version):
    player.write_file(path="call.py", content=PYTHON_CALL)
    assert player.sh(f"pip install stripe=={version}") == f"Successfully installed stripe-{version}"
    assert player.sh(f"{KEY}; python call.py") == f"/opt/pip/stripe/{version}/stripe/__init__.py"


def test_pip_keeps_what_fits_and_upgrades_when_told(player):
    oldest, middle, newest = offered.versions("pip", "stripe")
    player.write_file(path="base.txt", content=f"Stripe=={oldest}  # old\n")
    player.write_file(path="requirements.txt", content="-r base.txt\n\nFlask[dotenv]>=3\n")
    assert player.sh(f"pip install -qr requirements.txt; {VERSION}") == oldest
    assert player.sh("pip install stripe") == f"Requirement already satisfied: stripe ({oldest})"
    assert player.sh("pip list -o").split()[-4:-1] == ["stripe", oldest, newest]
    assert f"Version: {middle}" in player.sh(f"pip install -U 'stripe<{newest}'; pip show stripe")
    assert player.sh(f"python -m pip install -q pip -U stripe; {VERSION}") == newest
    frozen = player.sh("pip freeze").lower().replace("_", "-")
    assert dict(line.split("==") for line in frozen.split()) == offered.preinstalled()


def test_a_virtual_environment_has_its_own_packages(player):
    oldest, *_, newest = offered.versions("pip", "stripe")
    player.sh(f"python -m venv .venv && . .venv/bin/activate && pip install stripe=={oldest}")
    assert player.sh(f"{VERSION}; PATH=/usr/bin {VERSION}").split() == [oldest, newest]


@pytest.mark.parametrize("other", ["django", "stripe==5.0.0", "'requests[socks]'", "./folder"])
def test_pip_says_what_is_available_and_changes_nothing(player, other):
    versions = offered.versions("pip", "stripe")
    seen = player.sh(f"pip install 'stripe<{versions[-1]}' {other}")
    assert f"stripe {', '.join(versions)};" in seen and "exit status 1" in seen
    assert player.sh(VERSION) == versions[-1]


@pytest.mark.parametrize("version", offered.versions("npm", "stripe"))
def test_a_node_sdk_reaches_the_simulator_at_the_accounts_time(player, version):
    player.write_file(path="call.js", content=NODE_CALL)
    assert player.sh(f"npm install stripe@{version}") == "added 1 package"
    installed, lead = player.sh(f"{KEY}; node call.js").split()
    assert installed == version and abs(float(lead)) < 300


def test_npm_follows_and_updates_the_manifest(player):
    oldest, *_, newest = offered.versions("npm", "stripe")
    manifest = {"name": "shop", "version": "1.0.0", "dependencies": {"stripe": f"^{oldest}"}}
    player.write_file(path="package.json", content=json.dumps(manifest))
    assert "UNMET DEPENDENCY" in player.sh("npm ls")
    assert player.sh("npm install && npm ls").startswith(
        f"added 1 package\nshop@1.0.0 /workspace\n└── stripe@{oldest} -> "
    )
    assert player.sh("npm install stripe; npm update") == "up to date\nup to date"
    assert player.sh("npm view stripe version") == newest
    assert player.sh("npm install stripe@latest") == "changed 1 package"
    assert player.sh("jq -r .dependencies.stripe package.json") == f"^{newest}"
    assert player.sh("npm uninstall stripe; ls node_modules") == "removed 1 package"


@pytest.mark.parametrize("other", ["left-pad", "stripe@11"])
def test_npm_says_what_is_available_and_changes_nothing(player, other):
    seen = player.sh(f"npm install express {other}")
    assert f"stripe {', '.join(offered.versions('npm', 'stripe'))}" in seen
    assert "exit status 1" in seen
    assert player.sh("ls -d package.json node_modules 2>/dev/null | wc -l") == "0"


def test_npm_starts_an_express_server_on_sqlite(player):
    player.write_file(path="server.js", content=SERVER)
    player.sh("""
        sqlite3 shop.db 'create table items as select 7 as id'; echo PORT=4242 >.env
        npm install express dotenv node-sqlite3-wasm; mkfifo /tmp/log
        npm start &>/tmp/log & grep -qm1 listening /tmp/log
    """)
    assert player.sh("curl -s localhost:4242") == '[{"id":7}]'


def test_the_graded_workspace_leaves_out_what_was_installed():
    sandbox = Sandbox(dial_stripe=None)
    try:
        command = """
            npm install stripe && python -m venv any-name && mkdir app && touch app/routes.py &&
            python -m compileall -q app && test -d app/__pycache__
        """
        assert sandbox.shell(command, 60).status == 0
        with tarfile.open(fileobj=io.BytesIO(sandbox.stop_and_pack())) as archive:
            assert sorted(archive.getnames()) == ["app", "app/routes.py", "package.json"]
    finally:
        sandbox.close()
