"""`StripeConnectPayments-v0`: embedded payments in a platform's dashboard."""
