"""The one error that a user is meant to read."""


class DuckWalkError(Exception):
    """Something that the user can mend. The message is one line: the cause, then the remedy."""
