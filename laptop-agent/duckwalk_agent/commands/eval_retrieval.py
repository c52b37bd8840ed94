"""The desk duck's eval_retrieval."""

EXAMPLE = "duckwalk eval_retrieval"
