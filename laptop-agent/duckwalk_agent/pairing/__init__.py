"""The laptop's side of pairing."""
