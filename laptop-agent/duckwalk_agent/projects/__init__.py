"""Signals from a project's folder: saves, git and test reports. Nothing here writes to it."""
