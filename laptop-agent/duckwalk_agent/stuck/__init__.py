"""From signals to the stuck score."""
