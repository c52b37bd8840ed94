"""Turns publishers' weights into quantized engine files, without PyTorch."""
