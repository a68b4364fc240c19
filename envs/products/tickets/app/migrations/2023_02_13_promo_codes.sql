CREATE TABLE promos (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    value INTEGER NOT NULL,
    event_id INTEGER REFERENCES events (id),
    tier_id INTEGER REFERENCES tiers (id),
    min_tickets INTEGER NOT NULL DEFAULT 1,
    max_uses INTEGER,
    expires_at INTEGER,
    active INTEGER NOT NULL DEFAULT 1,
    created_at INTEGER NOT NULL
);

CREATE TABLE promo_uses (
    order_id INTEGER PRIMARY KEY REFERENCES orders (id),
    promo_id INTEGER NOT NULL REFERENCES promos (id),
    given INTEGER NOT NULL
);
CREATE INDEX promo_uses_by_promo ON promo_uses (promo_id);
