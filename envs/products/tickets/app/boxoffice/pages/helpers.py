"""What every template can use."""

from flask import Flask, Response

from boxoffice import auth, clock, codes, money, settings
from boxoffice.db import Row
from boxoffice.pages import barcodes
from boxoffice.settings import business

_COOKIE_DAYS = 30


def _context() -> Row:
    return {"visitor": auth.visitor(), "now": clock.now()}


def install(app: Flask) -> None:
    app.jinja_env.trim_blocks = True
    app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        money=money.spoken,
        units=money.units,
        moment=clock.spoken,
        day=clock.spoken_date,
        grouped=codes.grouped,
        bars=barcodes.bars,
    )
    app.jinja_env.globals.update(
        business=business,
        new_reference=lambda: codes.token("page"),
        publishable_key=lambda: settings.secret("STRIPE_PUBLISHABLE_KEY"),
    )
    app.context_processor(_context)


def remember(response: Response, cookie: str, token: str) -> Response:
    response.set_cookie(
        cookie,
        token,
        max_age=_COOKIE_DAYS * clock.DAY,
        httponly=True,
        samesite="Lax",
        secure=settings.app_url().startswith("https:"),
    )
    return response
