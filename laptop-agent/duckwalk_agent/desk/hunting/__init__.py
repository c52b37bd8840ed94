"""The hunt: from a question and a failure to the places to look, and the facts that a question can name."""
