"""The evaluation of entries: held-out notes, a blind sheet, and its grades."""
