CREATE TABLE coupons (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  code TEXT NOT NULL UNIQUE,
  percent REAL,
  amount INTEGER,
  min_goods INTEGER,
  max_uses INTEGER,
  expires_at INTEGER,
  ended_at INTEGER,
  created_at INTEGER NOT NULL
);

CREATE TABLE coupon_uses (
  coupon_id TEXT NOT NULL REFERENCES coupons,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  order_id TEXT NOT NULL REFERENCES orders,
  PRIMARY KEY (coupon_id, order_id)
);
