"""Walks that have come home, and their briefs."""
