"""One whole walk, told as a story."""
