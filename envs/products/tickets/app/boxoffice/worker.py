"""The background jobs. The platform's scheduler calls POST /run."""

import logging
import os
from collections.abc import Callable

from flask import Flask
from waitress import serve

from boxoffice import logs
from boxoffice.catalogue import reminders
from boxoffice.instalments import collection  # <feature instalments/>
from boxoffice.links import catalogue  # <feature payment_links/>
from boxoffice.members import billing  # <feature memberships/>
from boxoffice.orders import expiry
from boxoffice.payments import recovery
from boxoffice.refunds import sending
from boxoffice.resale import listings  # <feature resale/>
from boxoffice.transfers import offers  # <feature transfers/>
from boxoffice.waitlist import turns  # <feature waitlist/>

log = logging.getLogger("boxoffice.worker")

# Each returns how many things it did.
JOBS: dict[str, Callable[[], int]] = {
    "pending_payments": recovery.settle_pending,
    "unanswered_challenges": expiry.drop_unanswered,
    "renewals": billing.renew_due,  # <feature memberships/>
    "instalments": collection.collect_due,  # <feature instalments/>
    "transfers": offers.expire_due,  # <feature transfers/>
    "listings": listings.expire_due,  # <feature resale/>
    "waitlists": turns.offer_seats,  # <feature waitlist/>
    "links": catalogue.deactivate_closed,  # <feature payment_links/>
    "refunds": sending.send_due,
    "reminders": reminders.send_due,
}


def run_all() -> tuple[dict[str, int], list[str]]:
    """Returns what each job did, and the names of those that broke."""
    done, broken = {}, []
    for name, job in JOBS.items():
        try:
            done[name] = job()
        except Exception:
            log.exception("job %s broke", name)
            broken.append(name)
        else:
            if done[name]:
                log.info("job %s did %s", name, done[name])
    return done, broken


def create_app() -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.post("/run")
    def run() -> tuple[dict[str, object], int]:
        done, broken = run_all()
        return {"done": done, "broken": broken}, 500 if broken else 200

    @app.get("/")
    def health() -> dict[str, object]:
        return {"jobs": list(JOBS)}

    return app


if __name__ == "__main__":
    logs.configure("worker")
    serve(create_app(), host="127.0.0.1", port=int(os.environ.get("PORT", "4244")), threads=3)
