"""The duck and what lies outside it: its laptops, the roads to them, and Home Assistant."""
