"""Handles the refund events that the old endpoint had not subscribed to."""

import subprocess
import sys

import stripe
from dotenv import dotenv_values

STRIPE = stripe.StripeClient(dotenv_values(".env")["STRIPE_SECRET_KEY"]).v1

events = STRIPE.events.list({"types": ["refund.created", "refund.failed"], "limit": 100})
ids = [each.id for each in events.auto_paging_iter()]
subprocess.run([sys.executable, "manage.py", "replay_event", *reversed(ids)], check=True)
