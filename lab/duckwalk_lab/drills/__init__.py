"""Faults brought about on purpose, between a real agent and a real duck."""
