"""Both ends on one machine."""
