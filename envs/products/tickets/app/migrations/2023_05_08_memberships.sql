CREATE TABLE memberships (
    id INTEGER PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    price INTEGER NOT NULL,
    joined_at INTEGER NOT NULL,
    ends_at INTEGER,
    renews INTEGER NOT NULL,
    first_payment_id INTEGER REFERENCES payments (id),
    term_payment_id INTEGER REFERENCES payments (id)
);
CREATE INDEX memberships_by_buyer ON memberships (buyer_id);

CREATE TABLE membership_renewals (
    payment_id INTEGER PRIMARY KEY REFERENCES payments (id),
    membership_id INTEGER NOT NULL REFERENCES memberships (id),
    term_starts_at INTEGER NOT NULL
);

CREATE TABLE member_discounts (
    order_id INTEGER PRIMARY KEY REFERENCES orders (id),
    membership_id INTEGER NOT NULL REFERENCES memberships (id),
    amount INTEGER NOT NULL
);
