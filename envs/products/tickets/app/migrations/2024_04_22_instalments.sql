CREATE TABLE plans (
    order_id INTEGER PRIMARY KEY REFERENCES orders (id),
    fee INTEGER NOT NULL,
    card_id TEXT,
    retry_at INTEGER
);

CREATE TABLE instalments (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES plans (order_id),
    number INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'scheduled',
    refusals INTEGER NOT NULL DEFAULT 0,
    payment_id INTEGER REFERENCES payments (id),
    UNIQUE (order_id, number)
);
CREATE INDEX instalments_by_due ON instalments (status, due_at);
