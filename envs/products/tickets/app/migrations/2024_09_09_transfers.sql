CREATE TABLE transfers (
    id INTEGER PRIMARY KEY,
    ticket_id INTEGER NOT NULL REFERENCES tickets (id),
    sender_id INTEGER NOT NULL REFERENCES buyers (id),
    recipient_id INTEGER NOT NULL REFERENCES buyers (id),
    fee INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'offered',
    payment_id INTEGER REFERENCES payments (id),
    created_at INTEGER NOT NULL,
    closed_at INTEGER
);
CREATE INDEX transfers_by_ticket ON transfers (ticket_id);
