"""From a failed command's output to the lines that explain it, and to a signature for it."""
