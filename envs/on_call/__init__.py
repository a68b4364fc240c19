"""`StripeOnCall-v0`: months at one company, living with what was shipped before."""
