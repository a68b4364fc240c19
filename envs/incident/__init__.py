"""`StripeIncident-v0`: money has already gone wrong, in an account where every write counts."""
