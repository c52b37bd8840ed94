"""Simulated Bluetooth: stand-ins for bluetoothd, each on a private D-Bus, and the air between their adapters.

The interfaces, and the habits that matter to us, follow the docs and the source of BlueZ 5.66.
"""
