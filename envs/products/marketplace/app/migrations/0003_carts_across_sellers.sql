ALTER TABLE orders ADD COLUMN flow TEXT NOT NULL DEFAULT 'destination';
ALTER TABLE orders ADD COLUMN channel TEXT NOT NULL DEFAULT 'web';
ALTER TABLE parcels ADD COLUMN release_at INTEGER;
ALTER TABLE parcels ADD COLUMN released_at INTEGER;
ALTER TABLE sellers ADD COLUMN debt INTEGER NOT NULL DEFAULT 0;

CREATE TABLE cart_items (
  buyer_id TEXT NOT NULL REFERENCES buyers,
  listing_id TEXT NOT NULL REFERENCES listings,
  quantity INTEGER NOT NULL,
  PRIMARY KEY (buyer_id, listing_id)
);

CREATE TABLE transfers (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  parcel_id TEXT REFERENCES parcels,
  amount INTEGER NOT NULL,
  description TEXT NOT NULL,
  stripe_transfer_id TEXT UNIQUE,
  attempts INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
);
CREATE INDEX transfers_by_seller ON transfers (seller_id);

CREATE TABLE reversals (
  id TEXT PRIMARY KEY,
  transfer_id TEXT NOT NULL REFERENCES transfers,
  amount INTEGER NOT NULL,
  stripe_reversal_id TEXT UNIQUE,
  attempts INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
);

CREATE TABLE entries (
  id INTEGER PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  kind TEXT NOT NULL,
  reference TEXT NOT NULL,
  amount INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX entries_by_seller ON entries (seller_id, created_at);
