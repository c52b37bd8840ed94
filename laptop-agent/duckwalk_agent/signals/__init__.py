"""What is seen at the desk, and how it is kept."""
