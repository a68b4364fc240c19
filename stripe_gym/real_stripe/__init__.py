"""Stripe's own test mode, in place of the simulator or beside it."""
