"""The text in a screenshot of an error, read by Tesseract."""

import subprocess
from pathlib import Path

from duckwalk.errors import DuckWalkError


def read_screenshot(path: Path) -> str:
    """Not yet redacted."""
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "--psm", "6"], input=path.read_bytes(), capture_output=True
        )
    except FileNotFoundError:
        raise DuckWalkError("Reading a screenshot needs Tesseract. Install it.") from None
    return done.stdout.decode(errors="replace")
