"""The journal in a browser: HTML with no script, served to this user alone."""
