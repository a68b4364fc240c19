CREATE TABLE upgrades (
    id INTEGER PRIMARY KEY,
    ticket_id INTEGER NOT NULL REFERENCES tickets (id),
    tier_id INTEGER NOT NULL REFERENCES tiers (id),
    price INTEGER NOT NULL,
    tax INTEGER NOT NULL,
    refundable INTEGER NOT NULL,
    charged INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'paying',
    payment_id INTEGER NOT NULL REFERENCES payments (id),
    new_ticket_id INTEGER REFERENCES tickets (id),
    created_at INTEGER NOT NULL
);
CREATE INDEX upgrades_by_ticket ON upgrades (ticket_id);
