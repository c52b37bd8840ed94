"""The duck at the desk, where it can read the repository and cannot change it."""
