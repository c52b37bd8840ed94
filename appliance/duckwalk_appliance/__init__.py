"""The duck's program: the walk, listening, speaking and the journal."""
