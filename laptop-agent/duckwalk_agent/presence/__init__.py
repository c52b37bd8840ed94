"""Whether you are at the desk, and whether you may be disturbed."""
