ALTER TABLE tiers ADD COLUMN refundable INTEGER NOT NULL DEFAULT 1;
ALTER TABLE hold_items ADD COLUMN refundable INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tickets ADD COLUMN refundable INTEGER NOT NULL DEFAULT 1;
ALTER TABLE tickets ADD COLUMN discount INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tickets ADD COLUMN holder_id INTEGER REFERENCES buyers (id);
CREATE UNIQUE INDEX tickets_by_code ON tickets (replace(code, '-', ''));

ALTER TABLE orders ADD COLUMN return_fee INTEGER;
ALTER TABLE orders ADD COLUMN event_revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN rescheduled_at INTEGER;

CREATE TABLE reminders (
    event_id INTEGER NOT NULL REFERENCES events (id),
    revision INTEGER NOT NULL,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    PRIMARY KEY (event_id, revision, buyer_id)
);
