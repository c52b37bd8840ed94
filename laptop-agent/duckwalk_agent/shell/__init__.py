"""Signals from the prompt: the hooks, what they send, and a command's output."""
