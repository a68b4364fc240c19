"""`StripeEmbeddedCheckout-v0`: move a SaaS from hosted to embedded Checkout."""
