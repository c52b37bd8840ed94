"""From the microphone's samples to phrases, and from phrases to the end of a turn."""
