ALTER TABLE lines ADD COLUMN returned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE parcels ADD COLUMN shipping_refunded INTEGER NOT NULL DEFAULT 0;

CREATE TABLE refunds (
  id TEXT PRIMARY KEY,
  order_id TEXT NOT NULL REFERENCES orders,
  parcel_id TEXT REFERENCES parcels,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,
  amount INTEGER NOT NULL,
  card_amount INTEGER NOT NULL,
  charged INTEGER NOT NULL,
  funded_by TEXT NOT NULL,
  given_by TEXT,
  request_key TEXT UNIQUE,
  stripe_refund_id TEXT UNIQUE,
  round INTEGER NOT NULL DEFAULT 1,
  attempts INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
);
CREATE INDEX refunds_by_order ON refunds (order_id);

CREATE TABLE replaced_refunds (
  stripe_refund_id TEXT PRIMARY KEY,
  refund_id TEXT NOT NULL REFERENCES refunds
);

CREATE TABLE returns (
  id TEXT PRIMARY KEY,
  parcel_id TEXT NOT NULL REFERENCES parcels,
  reason TEXT NOT NULL,
  status TEXT NOT NULL,
  refund_id TEXT REFERENCES refunds,
  request_key TEXT,
  created_at INTEGER NOT NULL,
  UNIQUE (parcel_id, request_key)
);

CREATE TABLE return_items (
  return_id TEXT NOT NULL REFERENCES returns,
  line_id TEXT NOT NULL REFERENCES lines,
  quantity INTEGER NOT NULL,
  PRIMARY KEY (return_id, line_id)
);
