"""Makes a new JPEG of a photo's pixels alone, so that no place, time, camera or thumbnail can come with it."""

import io
import struct
import warnings
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageCms, ImageOps

from duckwalk.errors import DuckWalkError
from duckwalk_agent.journal.photos.store import MAX_PHOTO_BYTES, Picture

MAX_PIXELS = 50_000_000
"""As decoded. A JPEG is decoded at a fraction of its size, so it may have up to Pillow's limit of 179 million."""
_LONG_SIDE = 2048
_QUALITY = 88
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
_HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")


def cleaned_file(path: Path) -> Picture:
    if not path.is_file():
        raise DuckWalkError(f"There is no file at {path}. Give the path of a photo.")
    try:
        with path.open("rb") as file:
            return cleaned(file.read(MAX_PHOTO_BYTES + 1))
    except DuckWalkError as error:
        raise DuckWalkError(f"{path}: {error}") from None


def cleaned(photo: bytes) -> Picture:
    if len(photo) > MAX_PHOTO_BYTES:
        raise DuckWalkError(f"That photo is over {MAX_PHOTO_BYTES // 10**6} MB. Export a smaller one.")
    too_large = DuckWalkError(f"That photo has over {MAX_PIXELS // 10**6} million pixels. Export a smaller one.")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(photo), formats=_FORMATS)
            image.draft(None, (_LONG_SIDE, _LONG_SIDE))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            upright = _in_srgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, TypeError, RuntimeError, struct.error):
        cause = "is HEIC, which cannot be read here" if photo[4:12] in _HEIF_BRANDS else "is no photo, or is damaged"
        raise DuckWalkError(f"That file {cause}. Export it as JPEG or PNG.") from None
    upright.thumbnail((_LONG_SIDE, _LONG_SIDE))
    bare = Image.new("RGB", upright.size, "white")
    bare.paste(upright, mask=upright if upright.mode == "RGBA" else None)
    bare.save(jpeg := io.BytesIO(), "JPEG", quality=_QUALITY)
    return Picture(jpeg.getvalue(), *bare.size)


def _in_srgb(image: Image.Image) -> Image.Image:
    """The colour profile goes with the rest, so it is applied first. One that cannot be read is passed over."""
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile := image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode) or image
    return image.convert(mode)
