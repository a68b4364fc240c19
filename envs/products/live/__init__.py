"""A product in production: months of business, its books, and what people are owed."""
