"""The desk duck's verify."""

EXAMPLE = "duckwalk verify"
