"""Bluetooth LE on the laptop: finding a duck to pair with, the second road, and how near the duck is."""
