CREATE TABLE partners (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key_hash TEXT NOT NULL UNIQUE,
    commission_bps INTEGER NOT NULL,
    contract TEXT NOT NULL,
    active INTEGER NOT NULL DEFAULT 1,
    created_at INTEGER NOT NULL
);

CREATE TABLE partner_bookings (
    id INTEGER PRIMARY KEY,
    partner_id INTEGER NOT NULL REFERENCES partners (id),
    ref TEXT NOT NULL,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    UNIQUE (partner_id, ref)
);
