CREATE TABLE credit_grants (
  id TEXT PRIMARY KEY,
  buyer_id TEXT NOT NULL REFERENCES buyers,
  amount INTEGER NOT NULL,
  remaining INTEGER NOT NULL,
  source TEXT NOT NULL,
  note TEXT NOT NULL,
  request_key TEXT UNIQUE,
  expires_at INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX credit_grants_by_buyer ON credit_grants (buyer_id);

CREATE TABLE credit_spends (
  order_id TEXT NOT NULL REFERENCES orders,
  grant_id TEXT NOT NULL REFERENCES credit_grants,
  amount INTEGER NOT NULL,
  PRIMARY KEY (order_id, grant_id)
);

CREATE TABLE returns_for_credit (
  return_id TEXT PRIMARY KEY REFERENCES returns
);
