"""Files and stores that survive a power cut."""
