"""The laptop agent's commands."""
