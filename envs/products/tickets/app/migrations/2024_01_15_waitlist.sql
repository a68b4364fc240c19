CREATE TABLE waitlist_entries (
    id INTEGER PRIMARY KEY,
    buyer_id INTEGER NOT NULL REFERENCES buyers (id),
    tier_id INTEGER NOT NULL REFERENCES tiers (id),
    quantity INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'waiting',
    hold_id INTEGER REFERENCES holds (id),
    created_at INTEGER NOT NULL
);
CREATE INDEX waitlist_by_tier ON waitlist_entries (tier_id, status);
