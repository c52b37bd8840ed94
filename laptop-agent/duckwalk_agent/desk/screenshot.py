"""The text in a screenshot of an error, read by Tesseract. The image goes to it through a pipe, so no file is left."""

import io
import os
import re
import subprocess
import warnings
from functools import reduce
from pathlib import Path

from PIL import Image, ImageChops, ImageFilter, ImageOps, UnidentifiedImageError

from duckwalk.errors import DuckWalkError
from duckwalk.text import printable

MAX_PIXELS = 40_000_000
"""An 8K screen has 33 million."""
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_TIMEOUT_S = 60
_MAX_SCALE = 3
_SCALED_PIXELS = 12_000_000
"""Tesseract wants letters about 30 pixels high. A large screenshot has them already, and is not enlarged."""
_BACKGROUND_SHRINK = 8
_BACKGROUND_WINDOW = 5
_FULL_INK = 170
"""A colour this far from its background is made black."""
_MENDINGS = (
    (r"[“”]", '"'),
    (r"[‘’]", "'"),
    (r"(?<=\w) ?\. ?(py|[cm]?[jt]sx?|go|rs|rb|java|kt|php|cs|cpp|swift)(?=[\"':)])", r".\1"),
    (r"(?<=\.\w\w): (?=\d+:)", ":"),
    (r"\b[1LI]ine (?=\d)", "line "),
    (r"File ?[\"']+ ?([^\"'\n]+)[\"']*[,.] ?line", r'File "\1", line'),
)
"""What Tesseract, which expects prose, does to the paths and line numbers of a traceback."""


def read_screenshot(path: Path) -> str:
    """Not yet redacted."""
    text = printable(_recognise(_as_ink(_opened(path))))
    if not re.search(r"[A-Za-z]{3}", text):
        raise DuckWalkError(f"No text could be read in {path}. Crop it to the error, or pipe the text to --stdin.")
    for wrong, right in _MENDINGS:
        text = re.sub(wrong, right, text)
    return text.strip()


def _opened(path: Path) -> Image.Image:
    too_large = DuckWalkError(f"{path} has over {MAX_PIXELS // 10**6} million pixels. Crop it to the error.")
    if not path.is_file():
        raise DuckWalkError(f"There is no file at {path}. Give the path of a screenshot.")
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            upright = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except PermissionError:
        raise
    except (UnidentifiedImageError, OSError, SyntaxError, ValueError):
        raise DuckWalkError(f"{path} is not an image, or is damaged. Save it again as PNG or JPEG.") from None
    # Against grey, both light and dark text show where the image is transparent.
    return Image.alpha_composite(Image.new("RGBA", upright.size, "grey"), upright).convert("RGB")


def _as_ink(image: Image.Image) -> Image.Image:
    """Black on white, whatever the theme: ink is how far a pixel's colour is from that of its surroundings."""
    small = image.resize([-(-side // _BACKGROUND_SHRINK) for side in image.size], Image.Resampling.NEAREST)
    background = small.filter(ImageFilter.MedianFilter(_BACKGROUND_WINDOW)).resize(image.size, Image.Resampling.NEAREST)
    ink = reduce(ImageChops.lighter, ImageChops.difference(image, background).split())
    scale = max(1, min(_MAX_SCALE, (_SCALED_PIXELS / (image.width * image.height)) ** 0.5))
    ink = ink.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BICUBIC)
    return ImageOps.expand(ink.point(lambda distance: max(0, 255 - distance * 255 // _FULL_INK)), 10, "white")


def _recognise(image: Image.Image) -> str:
    image.save(pixels := io.BytesIO(), "PPM")
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", "eng", "--psm", "6", "--dpi", "300"],
            input=pixels.getvalue(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            check=True,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # its threads only slow it down
        )
    except (FileNotFoundError, subprocess.CalledProcessError):
        raise DuckWalkError(
            "Reading a screenshot needs Tesseract, with English. "
            "Run: sudo apt install tesseract-ocr, or on a Mac: brew install tesseract"
        ) from None
    except subprocess.TimeoutExpired:
        raise DuckWalkError(f"The screenshot was not read in {_TIMEOUT_S} s. Crop it to the error.") from None
    return done.stdout.decode(errors="replace")
