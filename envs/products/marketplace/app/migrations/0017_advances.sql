CREATE TABLE advances (
  id TEXT PRIMARY KEY,
  seller_id TEXT NOT NULL REFERENCES sellers,
  amount INTEGER NOT NULL,
  fee INTEGER NOT NULL,
  outstanding INTEGER NOT NULL,
  status TEXT NOT NULL,
  request_key TEXT,
  due_at INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  UNIQUE (seller_id, request_key)
);
