"""Signals from editors: the local endpoint, and the VS Code extension."""
