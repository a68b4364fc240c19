"""Bug reports on an integration: which are faults, and which are bad test input."""
