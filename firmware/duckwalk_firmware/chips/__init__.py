"""Drivers for the chips on the I2C bus. Any of them may be absent."""
