"""Carries sealed messages between the duck and the laptop until each is acknowledged."""
