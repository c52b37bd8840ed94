"""What `duckwalk setup` puts on this computer, and takes off again."""
