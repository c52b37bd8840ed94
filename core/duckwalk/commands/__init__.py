"""The commands that the core provides."""
