"""What the environments with a codebase share. It is not an environment itself."""
