"""`StripeWebhooks-v0`: fulfilment and entitlements that survive how webhooks really arrive."""
