CREATE TABLE audit (
  id INTEGER PRIMARY KEY,
  staff_id TEXT NOT NULL,
  staff_name TEXT NOT NULL,
  method TEXT NOT NULL,
  path TEXT NOT NULL,
  created_at INTEGER NOT NULL
);
