"""The subcommands of `duckwalk models`."""
