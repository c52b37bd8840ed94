"""Speed and memory, measured on the real programs."""
