CREATE TABLE listings (
    id INTEGER PRIMARY KEY,
    ticket_id INTEGER NOT NULL REFERENCES tickets (id),
    seller_id INTEGER NOT NULL REFERENCES buyers (id),
    price INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',
    buyer_id INTEGER REFERENCES buyers (id),
    payment_id INTEGER REFERENCES payments (id),
    fee INTEGER,
    tax INTEGER,
    new_order_id INTEGER REFERENCES orders (id),
    created_at INTEGER NOT NULL
);
CREATE INDEX listings_by_ticket ON listings (ticket_id);
