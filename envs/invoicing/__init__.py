"""Back a business's bookings, old and new, with Stripe Invoices."""
