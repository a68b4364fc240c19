"""StripeRetries-v0: make a purchase route and a billing job safe to repeat."""
