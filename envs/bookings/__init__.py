"""StripeBookings: import past bookings, and sell, list and refund new ones."""
