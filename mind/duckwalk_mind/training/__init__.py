"""The recipe that rebuilds everything in `duckwalk_mind.weights`."""
