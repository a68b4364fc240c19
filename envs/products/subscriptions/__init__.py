"""A subscription service for businesses, in Django, which bills through Stripe's invoices."""
