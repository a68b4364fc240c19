"""The envs as tasks of other evaluation harnesses."""
