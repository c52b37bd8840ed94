"""The laptop's store: opening it, small states in it, and deleting from it."""
