"""Tasks for Inspect. `docs/inspect.md` describes them."""
