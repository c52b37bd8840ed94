"""The duck's body: button, light, buzzer, accelerometer and sound, real and simulated."""
