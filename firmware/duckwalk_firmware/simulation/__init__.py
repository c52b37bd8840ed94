"""The simulated body: mock pins, register models of the chips, and air for the sound to cross."""
