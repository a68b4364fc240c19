CREATE TABLE labels (
  id TEXT PRIMARY KEY,
  parcel_id TEXT NOT NULL REFERENCES parcels,
  seller_id TEXT NOT NULL REFERENCES sellers,
  grams INTEGER NOT NULL,
  price INTEGER NOT NULL,
  tracking TEXT NOT NULL UNIQUE,
  status TEXT NOT NULL,
  reweighed_at INTEGER,
  way_back_charged_at INTEGER,
  created_at INTEGER NOT NULL
);
CREATE INDEX labels_by_parcel ON labels (parcel_id);
