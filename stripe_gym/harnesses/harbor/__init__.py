"""Tasks for Harbor. `docs/harbor.md` describes them."""
