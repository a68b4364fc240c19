CREATE TABLE disputes (
    id INTEGER PRIMARY KEY,
    stripe_id TEXT NOT NULL UNIQUE,
    payment_id INTEGER NOT NULL REFERENCES payments (id),
    amount INTEGER NOT NULL,
    reason TEXT NOT NULL,
    status TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER
);
CREATE INDEX disputes_by_payment ON disputes (payment_id);

ALTER TABLE buyers ADD COLUMN blocked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN tax_bps INTEGER;
ALTER TABLE events ADD COLUMN commission_bps INTEGER;
ALTER TABLE events ADD COLUMN ticket_limit INTEGER;
