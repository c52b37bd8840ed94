"""Measure quality on cases that nothing was trained on."""

EXAMPLE = "duckwalk eval mind --profile zero2"
