"""The web server: the API, Stripe's webhooks, the shop and the office."""

import logging
import os

import stripe
from flask import Flask, Response, jsonify, make_response, render_template, request
from waitress import serve
from werkzeug.exceptions import HTTPException

from boxoffice import logs, webhooks
from boxoffice.accounts import api as accounts
from boxoffice.bank import api as bank  # <feature bank_debits/>
from boxoffice.catalogue import api as catalogue
from boxoffice.counter import api as counter
from boxoffice.disputes import api as disputes
from boxoffice.door import api as door
from boxoffice.errors import ApiError, NotFound, TryAgain
from boxoffice.extras import api as extras  # <feature extras/>
from boxoffice.gifts import api as gifts  # <feature gift_credit/>
from boxoffice.holds import api as holds
from boxoffice.imports import api as imports
from boxoffice.instalments import api as instalments  # <feature instalments/>
from boxoffice.links import api as links  # <feature payment_links/>
from boxoffice.mail import api as mail
from boxoffice.members import api as members  # <feature memberships/>
from boxoffice.orders import api as orders
from boxoffice.orders import wallet
from boxoffice.pages import account, helpers, office, shop
from boxoffice.partners import admin as partners
from boxoffice.partners import v1
from boxoffice.payments import history
from boxoffice.promos import api as promos  # <feature promo_codes/>
from boxoffice.refunds import api as refunds
from boxoffice.reports import api as reports
from boxoffice.resale import api as resale  # <feature resale/>
from boxoffice.transfers import api as transfers  # <feature transfers/>
from boxoffice.upgrades import api as upgrades  # <feature upgrades/>
from boxoffice.waitlist import api as waitlist  # <feature waitlist/>

log = logging.getLogger("boxoffice.web")

BLUEPRINTS = (
    accounts.routes,
    catalogue.routes,
    holds.routes,
    orders.routes,
    wallet.routes,
    history.routes,
    refunds.routes,
    disputes.routes,
    door.routes,
    counter.routes,
    partners.routes,
    v1.bp,
    imports.routes,
    reports.routes,
    mail.routes,
    webhooks.routes,
    shop.routes,
    account.routes,
    office.routes,
    promos.routes,  # <feature promo_codes/>
    members.routes,  # <feature memberships/>
    gifts.routes,  # <feature gift_credit/>
    waitlist.routes,  # <feature waitlist/>
    instalments.routes,  # <feature instalments/>
    transfers.routes,  # <feature transfers/>
    extras.routes,  # <feature extras/>
    links.routes,  # <feature payment_links/>
    upgrades.routes,  # <feature upgrades/>
    bank.routes,  # <feature bank_debits/>
    resale.routes,  # <feature resale/>
)


def _answer(error: ApiError, status: int | None = None) -> Response:
    status = status or error.status
    if request.path.startswith(("/api/", "/v1/", "/webhooks/")):
        return make_response(jsonify(error.as_json()), status)
    return make_response(render_template("error.html", error=error, status=status), status)


def _http_error(error: HTTPException) -> Response:
    code = error.name.lower().replace(" ", "_")
    return _answer(ApiError(code, error.description or error.name), error.code)


def _stripe_error(error: stripe.StripeError) -> Response:
    log.warning("%s: Stripe failed with %s", request.endpoint, type(error).__name__)
    return _answer(TryAgain())


def _id_too_large(error: OverflowError) -> Response:
    log.info("%s: %s", request.endpoint, error)
    return _answer(NotFound("record"))


def _finish(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Frame-Options"] = "DENY"
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    if request.method != "GET" or response.status_code >= 400:
        rule = request.url_rule.rule if request.url_rule else "?"
        log.info("%s %s %s", request.method, rule, response.status_code)
    return response


def create_app() -> Flask:
    app = Flask("boxoffice")
    app.config["MAX_CONTENT_LENGTH"] = 1024 * 1024
    app.json.sort_keys = False
    helpers.install(app)
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
    app.register_error_handler(ApiError, _answer)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(stripe.StripeError, _stripe_error)
    app.register_error_handler(OverflowError, _id_too_large)
    app.after_request(_finish)
    return app


if __name__ == "__main__":
    port = int(os.environ.get("PORT", "4242"))
    logs.configure(f"web-{port}")
    serve(create_app(), host="127.0.0.1", port=port, threads=6)
