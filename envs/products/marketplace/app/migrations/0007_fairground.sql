ALTER TABLE buyers ADD COLUMN source TEXT;
ALTER TABLE orders ADD COLUMN source TEXT;
ALTER TABLE listings ADD COLUMN source TEXT;
ALTER TABLE listings ADD COLUMN price_text TEXT;
ALTER TABLE listings ADD COLUMN shipping_text TEXT;
