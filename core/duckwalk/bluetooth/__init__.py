"""What both ends say over Bluetooth LE, with no I/O: the beacon, the proof of the keys, and messages in chunks."""
