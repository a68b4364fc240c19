CREATE TABLE debits (
    payment_id INTEGER PRIMARY KEY REFERENCES payments (id),
    ip_address TEXT NOT NULL,
    user_agent TEXT NOT NULL,
    started_at INTEGER,
    bounced_at INTEGER
);
