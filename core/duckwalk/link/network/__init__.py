"""How an end finds its broker, makes sure of it, and holds one connection to it."""
