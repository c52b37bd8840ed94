"""Where DuckWalk keeps its files, and what the user has set in them."""
