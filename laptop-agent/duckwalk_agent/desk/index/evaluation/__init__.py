"""How often the search finds the file that answers a question."""
