CREATE TABLE links (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    reference TEXT NOT NULL UNIQUE,
    tier_id INTEGER NOT NULL REFERENCES tiers (id),
    quantity INTEGER NOT NULL,
    price INTEGER NOT NULL,
    fee INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    refundable INTEGER NOT NULL,
    order_fee INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',
    stripe_id TEXT UNIQUE,
    url TEXT,
    deactivated_at INTEGER,
    created_at INTEGER NOT NULL
);

CREATE TABLE link_sales (
    session_id TEXT PRIMARY KEY,
    link_id INTEGER NOT NULL REFERENCES links (id),
    payment_id INTEGER NOT NULL REFERENCES payments (id),
    order_id INTEGER REFERENCES orders (id)
);
