"""The simulated body: mock pins, a register model of the accelerometer, and air for the sound to cross."""
