"""Joins Wi-Fi networks, through NetworkManager."""
