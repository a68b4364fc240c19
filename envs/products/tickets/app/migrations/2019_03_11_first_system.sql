CREATE TABLE buyers (
    id INTEGER PRIMARY KEY,
    email TEXT NOT NULL,
    name TEXT NOT NULL,
    tags TEXT NOT NULL DEFAULT '',
    stripe_customer TEXT,
    card_id TEXT,
    card_brand TEXT,
    card_last4 TEXT,
    created_at INTEGER NOT NULL
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    venue TEXT NOT NULL,
    starts_at INTEGER NOT NULL,
    on_sale_at INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'scheduled',
    created_at INTEGER NOT NULL
);

CREATE TABLE tiers (
    id INTEGER PRIMARY KEY,
    event_id INTEGER NOT NULL REFERENCES events (id),
    name TEXT NOT NULL,
    price INTEGER NOT NULL,
    capacity INTEGER NOT NULL
);
CREATE INDEX tiers_by_event ON tiers (event_id);

CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    event_id INTEGER NOT NULL REFERENCES events (id),
    channel TEXT NOT NULL,
    status TEXT NOT NULL,
    order_fee INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX orders_by_buyer ON orders (buyer_id);
CREATE INDEX orders_by_event ON orders (event_id);

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    tier_id INTEGER NOT NULL REFERENCES tiers (id),
    status TEXT NOT NULL,
    code TEXT NOT NULL,
    price INTEGER NOT NULL,
    fee INTEGER NOT NULL DEFAULT 0,
    tax INTEGER NOT NULL DEFAULT 0,
    scanned_at INTEGER
);
CREATE INDEX tickets_by_order ON tickets (order_id);
CREATE INDEX tickets_by_tier ON tickets (tier_id, status);

CREATE TABLE payments (
    id INTEGER PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    order_id INTEGER REFERENCES orders (id),
    method TEXT NOT NULL,
    amount INTEGER NOT NULL,
    status TEXT NOT NULL,
    charge_id TEXT UNIQUE,
    created_at INTEGER NOT NULL,
    paid_at INTEGER
);
CREATE INDEX payments_by_order ON payments (order_id);
CREATE INDEX payments_by_buyer ON payments (buyer_id);

CREATE TABLE refunds (
    id INTEGER PRIMARY KEY,
    payment_id INTEGER NOT NULL REFERENCES payments (id),
    amount INTEGER NOT NULL,
    reason TEXT NOT NULL,
    status TEXT NOT NULL,
    stripe_id TEXT UNIQUE,
    created_at INTEGER NOT NULL,
    sent_at INTEGER
);
CREATE INDEX refunds_by_payment ON refunds (payment_id);
