"""From what the hunt found to an answer: the question, what a model may add, and the notes that it leaves."""
