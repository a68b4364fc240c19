"""Programs that are copied into each task. They import nothing of this package."""
