"""Solved bugs, each with its root cause in the user's own words and one flashcard."""
