"""The duck's Bluetooth, through BlueZ."""
