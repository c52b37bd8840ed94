"""The duck's side of pairing, and of the errands that a paired laptop sends it."""
