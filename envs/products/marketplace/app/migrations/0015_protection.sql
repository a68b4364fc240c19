CREATE TABLE covers (
  order_id TEXT PRIMARY KEY REFERENCES orders,
  fee INTEGER NOT NULL
);

CREATE TABLE claims (
  id TEXT PRIMARY KEY,
  parcel_id TEXT NOT NULL UNIQUE REFERENCES parcels,
  order_id TEXT NOT NULL REFERENCES orders,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  reason TEXT NOT NULL,
  status TEXT NOT NULL,
  refund_id TEXT REFERENCES refunds,
  created_at INTEGER NOT NULL
);
