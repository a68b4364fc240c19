"""`StripeRepair-v0`: a product that has stopped keeping its handbook."""
