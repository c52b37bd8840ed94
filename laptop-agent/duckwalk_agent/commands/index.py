"""The desk duck's index."""

EXAMPLE = "duckwalk index"
