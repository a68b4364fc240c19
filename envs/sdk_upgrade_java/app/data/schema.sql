CREATE TABLE members (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  stripe_customer TEXT NOT NULL UNIQUE
);

CREATE TABLE handled_events (
  id TEXT PRIMARY KEY,
  type TEXT NOT NULL,
  created INTEGER NOT NULL
);

CREATE TABLE journal (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  entry TEXT NOT NULL
);
CREATE INDEX journal_by_subject ON journal (kind, subject);

CREATE TABLE snapshots (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL,
  payload TEXT NOT NULL
);
CREATE INDEX snapshots_by_subject ON snapshots (kind, subject);

-- <feature tab>
CREATE TABLE tab_lines (
  id INTEGER PRIMARY KEY,
  customer TEXT NOT NULL,
  params TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'billed', 'refused'))
);
-- </feature>
