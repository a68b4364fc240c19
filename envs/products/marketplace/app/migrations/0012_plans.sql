CREATE TABLE plans (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  status TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  months_charged INTEGER NOT NULL,
  period_end INTEGER NOT NULL
);
CREATE INDEX plans_by_seller ON plans (seller_id);
