"""Hundreds of walks, with kills and cuts at random points."""
