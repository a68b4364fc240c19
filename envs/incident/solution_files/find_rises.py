"""Writes whose prices rise and from when, from the request and the database."""

import json
import sqlite3
from pathlib import Path

HERE = Path(__file__).parent
REQUEST = json.loads((HERE / "request.json").read_text())
DB = sqlite3.connect("var/app.db")
DB.row_factory = sqlite3.Row
LIVE = """SELECT s.*, a.created_on, lower(a.billing_email) AS email
FROM billing_subscription s JOIN accounts_account a ON a.id = s.account_id
WHERE s.status NOT IN ('ended', 'cancelled', 'incomplete') AND s.new_price_from IS NULL"""


def held_until(sub):
    is_in = {
        "early": sub["created_on"] < REQUEST["early_before"],
        "large": sub["seats"] >= REQUEST["large_from"],
        "yearly": sub["interval"] != "month",
    }
    holds = [day for group, day in REQUEST["holds"].items() if is_in[group]]
    return max([REQUEST["promised"].get(sub["email"], ""), *holds])


rises = []
for sub in DB.execute(LIVE):
    pays_list = REQUEST["old"].get(sub["plan"]) == [sub["base_price"], sub["seat_price"]]
    if sub["kind"] == "classic":
        rises.append([sub["account_id"], 0, REQUEST["classic_seat"], ""])
    elif sub["kind"] == "standard" and pays_list:
        rises.append([sub["account_id"], *REQUEST["new"][sub["plan"]], held_until(sub)])
(HERE / "rises.json").write_text(json.dumps(rises))
print(len(rises), "subscriptions rise.")
