"""The trained adapters and classifiers. `duckwalk models train` rebuilds them."""
