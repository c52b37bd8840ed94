"""Fetch, list, verify and train the models."""

EXAMPLE = "duckwalk models fetch --profile zero2"
