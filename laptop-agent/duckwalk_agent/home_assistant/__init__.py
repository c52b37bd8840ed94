"""DuckWalk as a device in Home Assistant."""
