CREATE TABLE offers (
  id TEXT PRIMARY KEY,
  listing_id TEXT NOT NULL REFERENCES listings,
  seller_id TEXT NOT NULL REFERENCES sellers,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  quantity INTEGER NOT NULL,
  unit_price INTEGER NOT NULL,
  currency TEXT NOT NULL,
  card_id TEXT NOT NULL,
  status TEXT NOT NULL,
  order_id TEXT REFERENCES orders,
  expires_at INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX offers_by_buyer ON offers (buyer_id);
CREATE INDEX offers_by_seller ON offers (seller_id);
