"""Photos of a walk: only their pixels are kept, with a local model's guesses at what they show."""
