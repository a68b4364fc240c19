CREATE TABLE buyers (
  id TEXT PRIMARY KEY,
  email TEXT NOT NULL,
  name TEXT NOT NULL,
  country TEXT NOT NULL,
  token_hash TEXT NOT NULL UNIQUE,
  tier TEXT NOT NULL DEFAULT 'standard',
  stripe_customer_id TEXT,
  customer_attempts INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
);

CREATE TABLE sellers (
  id TEXT PRIMARY KEY,
  email TEXT NOT NULL,
  name TEXT NOT NULL,
  token_hash TEXT NOT NULL UNIQUE,
  terms TEXT NOT NULL DEFAULT 'standard',
  commission_percent REAL,
  stripe_account_id TEXT UNIQUE,
  account_attempts INTEGER NOT NULL DEFAULT 0,
  transfers_active INTEGER NOT NULL DEFAULT 0,
  payouts_enabled INTEGER NOT NULL DEFAULT 0,
  activated_at INTEGER,
  suspended_at INTEGER,
  created_at INTEGER NOT NULL
);

CREATE TABLE listings (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  sku TEXT NOT NULL,
  title TEXT NOT NULL,
  category TEXT NOT NULL,
  price INTEGER,
  shipping INTEGER,
  stock INTEGER NOT NULL,
  status TEXT NOT NULL DEFAULT 'active',
  created_at INTEGER NOT NULL,
  UNIQUE (seller_id, sku)
);

CREATE TABLE orders (
  id TEXT PRIMARY KEY,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  status TEXT NOT NULL,
  country TEXT NOT NULL,
  service_fee INTEGER NOT NULL,
  total INTEGER NOT NULL,
  card_amount INTEGER NOT NULL,
  currency TEXT NOT NULL,
  rate TEXT NOT NULL,
  charged INTEGER NOT NULL,
  payment_method TEXT,
  stripe_payment_intent_id TEXT UNIQUE,
  stripe_charge_id TEXT UNIQUE,
  client_secret TEXT,
  request_key TEXT UNIQUE,
  created_at INTEGER NOT NULL,
  paid_at INTEGER
);
CREATE INDEX orders_by_buyer ON orders (buyer_id);
CREATE INDEX orders_by_status ON orders (status);

CREATE TABLE parcels (
  id TEXT PRIMARY KEY,
  order_id TEXT NOT NULL REFERENCES orders,
  seller_id TEXT NOT NULL REFERENCES sellers,
  status TEXT NOT NULL,
  shipping INTEGER NOT NULL,
  total INTEGER NOT NULL,
  parcel_fee INTEGER NOT NULL,
  earnings INTEGER NOT NULL,
  tracking TEXT,
  shipped_at INTEGER,
  delivered_at INTEGER,
  cancelled_at INTEGER
);
CREATE INDEX parcels_by_order ON parcels (order_id);
CREATE INDEX parcels_by_seller ON parcels (seller_id, status);

CREATE TABLE lines (
  id TEXT PRIMARY KEY,
  parcel_id TEXT NOT NULL REFERENCES parcels,
  listing_id TEXT NOT NULL REFERENCES listings,
  title TEXT NOT NULL,
  category TEXT NOT NULL,
  unit_price INTEGER NOT NULL,
  quantity INTEGER NOT NULL,
  seller_discount INTEGER NOT NULL DEFAULT 0,
  company_discount INTEGER NOT NULL DEFAULT 0,
  tax INTEGER NOT NULL
);
CREATE INDEX lines_by_parcel ON lines (parcel_id);

CREATE TABLE mail (
  id INTEGER PRIMARY KEY,
  recipient TEXT NOT NULL,
  kind TEXT NOT NULL,
  reference TEXT NOT NULL,
  subject TEXT NOT NULL,
  body TEXT NOT NULL,
  created_at INTEGER NOT NULL
);

CREATE TABLE browser_tokens (
  token_hash TEXT PRIMARY KEY,
  purpose TEXT NOT NULL,
  person_id TEXT NOT NULL,
  expires_at INTEGER NOT NULL
);
