import io
import socket

import pytest
from PIL import ExifTags, Image, ImageCms

from duckwalk.errors import DuckWalkError
from duckwalk.settings.folders import Folders
from duckwalk_agent.journal.photos.cleaning import cleaned
from duckwalk_agent.journal.photos.labelling import guess
from tests.support.journal import LADYBIRD
from tests.support.world import duckwalk, printed


def saved(image, form, **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_only_the_pixels_are_kept_and_the_right_way_up(form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "whereabouts"
    image = Image.new("RGB", (2400, 60), "blue")
    image.paste("red", (0, 0, 1200, 60))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo = saved(image, form, exif=exif, xmp=b"whereabouts", comment="whereabouts", icc_profile=profile)
    assert b"whereabouts" in photo
    picture = cleaned(photo + b"whereabouts")
    kept = Image.open(io.BytesIO(picture.jpeg))
    assert b"whereabouts" not in picture.jpeg
    assert ([name for name, _ in kept.applist], kept.size) == (["APP0"], (51, 2048))
    assert kept.getpixel((25, 100))[0] > 240


@pytest.mark.parametrize(
    ("mode", "colour", "grey"), [("RGBA", 0, 255), ("I;16", 32768, 128), ("CMYK", 0, 255), ("1", 0, 0)]
)
def test_any_kind_of_pixel_looks_as_it_did(mode, colour, grey):
    jpeg = cleaned(saved(Image.new(mode, (8, 8), colour), "TIFF")).jpeg
    assert Image.open(io.BytesIO(jpeg)).getpixel((4, 4)) == (grey,) * 3


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (lambda: b"<svg/>", "no photo"),
        (lambda: saved(Image.effect_noise((99, 99), 50), "JPEG")[:900], "damaged"),
        (lambda: b"\0\0\0\x18ftypheic", "HEIC"),
        (lambda: saved(Image.new("1", (8000, 8000)), "PNG"), "million pixels"),
        (lambda: bytes(40_000_001), "40 MB"),
    ],
)
def test_what_is_no_photo_or_too_large_is_refused(photo, cause):
    with pytest.raises(DuckWalkError, match=cause):
        cleaned(photo())


def test_a_real_photograph_is_labelled_as_a_guess(store):
    if not LADYBIRD.exists():
        pytest.skip("Debian's mate-backgrounds is not installed")
    assert "guess: insect, ladybug." in " ".join(duckwalk("journal", "--photo", LADYBIRD).stdout.split())


def test_the_model_says_nothing_of_a_picture_of_nothing():
    assert guess(Folders.from_environment().models, saved(Image.linear_gradient("L"), "JPEG")) == ()


def test_with_no_model_to_be_had_the_photo_is_kept_unlabelled(store, tmp_path):
    Image.new("RGB", (8, 8)).save(photo := tmp_path / "photo.png")
    with socket.socket() as hub:  # it is ours, and does not listen
        hub.bind(("127.0.0.1", 0))
        settings = {"DUCKWALK_MODELS": tmp_path, "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
        done = duckwalk("journal", "--photo", photo, "--json", **settings)
    assert [one["guesses"] for one in printed(done)[0]["walks"][0]["photos"]] == [None]
    assert done.stderr.index("103 MB image model") < done.stderr.index("Kept without labels")
