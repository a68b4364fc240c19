CREATE TABLE reserve_percentages (
  seller_id TEXT PRIMARY KEY REFERENCES sellers,
  percent REAL NOT NULL
);

CREATE TABLE reserves (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  parcel_id TEXT NOT NULL UNIQUE REFERENCES parcels,
  amount INTEGER NOT NULL,
  remaining INTEGER NOT NULL,
  status TEXT NOT NULL,
  release_at INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX reserves_by_seller ON reserves (seller_id);
