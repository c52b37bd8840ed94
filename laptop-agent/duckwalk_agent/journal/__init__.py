"""The home of all walks: a local page and its written forms, search, the weeks, corrections and photos."""
