CREATE TABLE holds (
    id INTEGER PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    event_id INTEGER NOT NULL REFERENCES events (id),
    status TEXT NOT NULL DEFAULT 'live',
    order_id INTEGER REFERENCES orders (id),
    expires_at INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX holds_by_event ON holds (event_id, status);
CREATE INDEX holds_by_order ON holds (order_id);

CREATE TABLE hold_items (
    id INTEGER PRIMARY KEY,
    hold_id INTEGER NOT NULL REFERENCES holds (id),
    tier_id INTEGER NOT NULL REFERENCES tiers (id),
    quantity INTEGER NOT NULL,
    price INTEGER NOT NULL
);
CREATE INDEX hold_items_by_hold ON hold_items (hold_id);
CREATE INDEX hold_items_by_tier ON hold_items (tier_id);

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    created_at INTEGER NOT NULL
);

CREATE TABLE sign_in_codes (
    code_hash TEXT PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    expires_at INTEGER NOT NULL,
    used_at INTEGER
);

CREATE TABLE mail (
    id INTEGER PRIMARY KEY,
    recipient TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    order_id INTEGER,
    amount INTEGER,
    created_at INTEGER NOT NULL
);
CREATE INDEX mail_by_recipient ON mail (recipient);

CREATE UNIQUE INDEX buyers_by_email ON buyers (lower(email));
