"""What a drill or a soak is played with: the two programs, their clocks, a walker, and the evidence."""
