"""A Java billing service that has to move to a newer Stripe SDK."""
