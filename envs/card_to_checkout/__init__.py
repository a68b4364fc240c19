"""A shop that moves from the Card Element to embedded Checkout."""
