"""`StripeFeature-v0`: a change request for a product that is in use."""
