ALTER TABLE buyers ADD COLUMN tax_exempt INTEGER NOT NULL DEFAULT 0;

CREATE TABLE staff_members (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  role TEXT NOT NULL,
  token_hash TEXT NOT NULL UNIQUE,
  removed_at INTEGER,
  created_at INTEGER NOT NULL
);

CREATE TABLE adjustments (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  amount INTEGER NOT NULL,
  note TEXT NOT NULL,
  staff_id TEXT NOT NULL,
  request_key TEXT,
  created_at INTEGER NOT NULL,
  UNIQUE (seller_id, staff_id, request_key)
);

CREATE TABLE disputes (
  id TEXT PRIMARY KEY,
  order_id TEXT REFERENCES orders,
  stripe_charge_id TEXT NOT NULL,
  status TEXT NOT NULL,
  reason TEXT NOT NULL,
  charged INTEGER NOT NULL,
  amount INTEGER NOT NULL,
  answered_in TEXT,
  created_at INTEGER NOT NULL,
  closed_at INTEGER
);
CREATE INDEX disputes_by_order ON disputes (order_id);

CREATE TABLE cards (
  id TEXT PRIMARY KEY,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  brand TEXT NOT NULL,
  last4 TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
