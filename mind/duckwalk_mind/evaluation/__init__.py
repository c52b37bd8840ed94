"""Measures the mind on scenarios that it was never trained on."""
