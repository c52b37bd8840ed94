"""Run one stage of a walk alone.

Each stage goes through the very code that a walk uses, and prints one JSON object a line, one for each input.
"""

EXAMPLE = "duckwalk try hear recording.wav"
