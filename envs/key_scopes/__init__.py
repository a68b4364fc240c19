"""StripeKeyScopes: move services from one secret key to restricted keys."""
