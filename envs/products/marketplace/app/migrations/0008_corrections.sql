CREATE TABLE corrections (
  id INTEGER PRIMARY KEY,
  order_id TEXT NOT NULL REFERENCES orders,
  tax INTEGER NOT NULL,
  commission INTEGER NOT NULL,
  buyer_fees INTEGER NOT NULL,
  created_at INTEGER NOT NULL
);
CREATE INDEX corrections_by_time ON corrections (created_at);
