CREATE TABLE vouchers (
  id TEXT PRIMARY KEY,
  code TEXT NOT NULL UNIQUE,
  percent REAL NOT NULL,
  budget INTEGER NOT NULL,
  max_discount INTEGER,
  category TEXT,
  first_order_only INTEGER NOT NULL,
  ended_at INTEGER,
  created_at INTEGER NOT NULL
);

CREATE TABLE voucher_uses (
  order_id TEXT PRIMARY KEY REFERENCES orders,
  voucher_id TEXT NOT NULL REFERENCES vouchers,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  discount INTEGER NOT NULL
);
