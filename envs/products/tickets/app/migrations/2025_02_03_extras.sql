CREATE TABLE extras (
    id INTEGER PRIMARY KEY,
    event_id INTEGER NOT NULL REFERENCES events (id),
    name TEXT NOT NULL,
    price INTEGER NOT NULL,
    stock INTEGER NOT NULL
);

CREATE TABLE order_extras (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    extra_id INTEGER NOT NULL REFERENCES extras (id),
    quantity INTEGER NOT NULL,
    unit_price INTEGER NOT NULL,
    unit_tax INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'ordered'
);
CREATE INDEX order_extras_by_order ON order_extras (order_id);
