import pytest
from PIL import Image, ImageDraw, ImageFont

from duckwalk.errors import DuckWalkError
from duckwalk_agent.desk.screenshot import read_screenshot
from tests.support.world import program

LINES = ('File "shop/paging.py", line 27, in count_pages', "ZeroDivisionError: division by zero")


def screenshot(path, background="white", colours=("black", "black")):
    image = Image.new("RGB", (440, 60), background)
    for row, (line, colour) in enumerate(zip(LINES, colours, strict=True)):
        ImageDraw.Draw(image).text((8, 8 + 22 * row), line, colour, ImageFont.load_default(16))
    image.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "background", "colours"),
    [("light.jpg", "white", ("black", "#c00")), ("dark.png", "#1e1e1e", ("#2472c8", "#cd3131"))],
)
def test_an_error_is_read_in_any_theme_and_no_file_is_left(tmp_path, monkeypatch, name, background, colours):
    program("tesseract")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    text = read_screenshot(screenshot(tmp_path / name, background, colours))
    assert all(part in text for part in ('shop/paging.py", line 27', "ZeroDivisionError"))
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no file"),
        (lambda path: path.write_text("KeyError"), "not an image"),
        (lambda path: path.write_bytes(screenshot(path).read_bytes()[:300]), "damaged"),
        (lambda path: Image.new("1", (9000, 5000)).save(path), "million pixels"),
        (lambda path: program("tesseract") and Image.new("L", (40, 40)).save(path), "No text"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, make, cause):
    make(tmp_path / "error.png")
    with pytest.raises(DuckWalkError, match=cause):
        read_screenshot(tmp_path / "error.png")


def test_without_tesseract_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DuckWalkError, match="apt install tesseract-ocr"):
        read_screenshot(screenshot(tmp_path / "error.png"))
