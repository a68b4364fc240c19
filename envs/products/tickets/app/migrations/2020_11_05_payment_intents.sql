ALTER TABLE payments ADD COLUMN token TEXT;
ALTER TABLE payments ADD COLUMN intent_id TEXT;
ALTER TABLE payments ADD COLUMN purpose TEXT NOT NULL DEFAULT 'order';
ALTER TABLE payments ADD COLUMN event_id INTEGER REFERENCES events (id);
ALTER TABLE payments ADD COLUMN payment_method TEXT;
ALTER TABLE payments ADD COLUMN presence TEXT;
ALTER TABLE payments ADD COLUMN client_secret TEXT;
ALTER TABLE payments ADD COLUMN failure TEXT;
ALTER TABLE payments ADD COLUMN sends INTEGER NOT NULL DEFAULT 0;
ALTER TABLE payments ADD COLUMN last_sent_at INTEGER;
CREATE UNIQUE INDEX payments_by_token ON payments (token);
CREATE UNIQUE INDEX payments_by_intent ON payments (intent_id);
CREATE INDEX payments_by_status ON payments (status);

ALTER TABLE refunds ADD COLUMN token TEXT;
ALTER TABLE refunds ADD COLUMN sends INTEGER NOT NULL DEFAULT 0;
CREATE UNIQUE INDEX refunds_by_token ON refunds (token);
CREATE INDEX refunds_by_status ON refunds (status);

CREATE TABLE stripe_events (
    id TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    object_id TEXT,
    handled_at INTEGER NOT NULL
);
