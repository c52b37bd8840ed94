"""The duck's side of a notice walk: what you can ask for, the notes, and what it remembers afterwards."""
