"""How a duck and a laptop come to share keys, and what the laptop can then ask of the duck."""
