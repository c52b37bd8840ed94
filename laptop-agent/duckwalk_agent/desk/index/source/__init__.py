"""From one file's bytes to its redacted text, its symbols and its passages."""
