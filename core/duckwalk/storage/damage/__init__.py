"""Finds that a store is damaged, sets it aside, and puts all that can still be read into a new one."""
