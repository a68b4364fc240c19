CREATE TABLE gift_cards (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    amount INTEGER NOT NULL,
    status TEXT NOT NULL,
    buyer_id INTEGER REFERENCES buyers (id),
    reference TEXT,
    recipient TEXT,
    payment_id INTEGER REFERENCES payments (id),
    expires_at INTEGER,
    created_at INTEGER NOT NULL
);

CREATE TABLE credit_lots (
    id INTEGER PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    amount INTEGER NOT NULL,
    remaining INTEGER NOT NULL,
    source TEXT NOT NULL,
    gift_card_id INTEGER REFERENCES gift_cards (id),
    reference TEXT,
    revoked INTEGER NOT NULL DEFAULT 0,
    expires_at INTEGER,
    created_at INTEGER NOT NULL
);
CREATE INDEX credit_lots_by_buyer ON credit_lots (buyer_id);

CREATE TABLE credit_spends (
    id INTEGER PRIMARY KEY,
    lot_id INTEGER NOT NULL REFERENCES credit_lots (id),
    payment_id INTEGER NOT NULL REFERENCES payments (id),
    amount INTEGER NOT NULL
);
