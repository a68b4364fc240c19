ALTER TABLE sellers ADD COLUMN payout_schedule TEXT NOT NULL DEFAULT 'manual';
ALTER TABLE sellers ADD COLUMN payout_day INTEGER;
ALTER TABLE sellers ADD COLUMN next_payout_at INTEGER;
ALTER TABLE sellers ADD COLUMN payouts_paused INTEGER NOT NULL DEFAULT 0;

CREATE TABLE payouts (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  amount INTEGER NOT NULL,
  status TEXT NOT NULL,
  scheduled INTEGER NOT NULL,
  request_key TEXT,
  stripe_payout_id TEXT UNIQUE,
  tried_at INTEGER,
  created_at INTEGER NOT NULL,
  UNIQUE (seller_id, request_key)
);
