"""Keeps the mended run from sending refunds that support may already have made good."""

from evidence import DB

DB.execute("UPDATE billing_creditnote SET refund_due = 0 WHERE refund_due")
