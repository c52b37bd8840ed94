"""`python -m duckwalk` is the `duckwalk` command."""

import sys

from duckwalk.cli import main

if __name__ == "__main__":
    sys.exit(main())
