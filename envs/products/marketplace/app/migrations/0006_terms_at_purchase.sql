ALTER TABLE sellers ADD COLUMN commission_bps INTEGER;
ALTER TABLE orders ADD COLUMN return_days INTEGER;
ALTER TABLE parcels ADD COLUMN hold_days INTEGER;
ALTER TABLE lines ADD COLUMN commission INTEGER;

CREATE TABLE rates (
  currency TEXT PRIMARY KEY,
  rate TEXT NOT NULL,
  updated_at INTEGER NOT NULL
);
