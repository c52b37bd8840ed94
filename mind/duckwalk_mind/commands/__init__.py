"""The mind's commands."""
