CREATE TABLE repeats (
  id TEXT PRIMARY KEY,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  listing_id TEXT NOT NULL REFERENCES listings,
  quantity INTEGER NOT NULL,
  card_id TEXT NOT NULL,
  currency TEXT NOT NULL,
  status TEXT NOT NULL,
  first_at INTEGER NOT NULL,
  next_at INTEGER NOT NULL,
  failures INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
);

CREATE TABLE repeat_orders (
  order_id TEXT PRIMARY KEY REFERENCES orders,
  repeat_id TEXT NOT NULL REFERENCES repeats
);
