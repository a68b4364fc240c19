"""Move a working server to a newer Stripe SDK and API version, in Python or in Node."""
