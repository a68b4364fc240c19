"""A subscription whose first invoice is paid in several Checkouts."""
