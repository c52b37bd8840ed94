"""Plays a recording of an accelerometer through the chip's model and the real driver."""

import csv
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duckwalk.errors import DuckWalkError
from duckwalk.storage.files import open_unzipped
from duckwalk.text import decode
from duckwalk_firmware.chips.lis3dh import Acceleration, Lis3dh
from duckwalk_firmware.gait import Gait
from duckwalk_firmware.simulation.lis3dh_model import Lis3dhModel

MAX_BYTES = 200_000_000
MAX_HOURS = 24
_COLUMNS = ("t_s", "x", "y", "z")
_SEPARATORS = (";", "\t", "|", ",", " ")
_HEADER_LINES = 20
_GRAVITY_MS2 = (5, 20)


def read_recording(path: Path) -> NDArray[np.float64]:
    """Rows of t_s, x, y and z, in order of time and from 0."""
    lines = _text(path).split("\n")
    for start, line in enumerate(lines[:_HEADER_LINES]):
        for separator in _SEPARATORS:
            names = [name.strip(' "').lower() for name in line.split(separator) if name or separator != " "]
            if set(_COLUMNS) <= set(names):
                return _checked(
                    _rows(lines, start + 1, separator, [names.index(name) for name in _COLUMNS], path), path
                )
    raise DuckWalkError(f"{path} has no header line t_s,x,y,z. Add one, with seconds and m/s² under it.")


def replay(rows: NDArray[np.float64]) -> Gait:
    times, *axes = rows.T.copy()
    now_s = 0.0

    def motion(t: float) -> Acceleration:
        x, y, z = (float(np.interp(t, times, axis)) for axis in axes)
        return x, y, z

    chip, gait = Lis3dhModel(lambda: now_s), Gait()
    chip.motion = motion
    (driver := Lis3dh(chip)).start()
    while len(times) and now_s < times[-1]:
        now_s = min(now_s + 1, times[-1])
        gait.is_walking(driver.read())
    return gait


def _text(path: Path) -> str:
    with open_unzipped(path) as file:
        saved = file.read(MAX_BYTES + 1)
    if len(saved) > MAX_BYTES:
        raise DuckWalkError(f"{path} is over {MAX_BYTES:,} bytes. Split it.")
    return decode(saved)


def _rows(lines: list[str], start: int, separator: str, columns: list[int], path: Path) -> NDArray[np.float64]:
    rows = np.empty((len(lines), len(columns)))
    reader = csv.reader((line.strip(" ") for line in lines[start:]), delimiter=separator, skipinitialspace=True)
    count = 0
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells) and not cells[0].startswith("#"):
                values = [float(cells[column].replace(",", ".").replace("−", "-")) for column in columns]
                if not all(map(math.isfinite, values)):
                    raise ValueError(values)
                rows[count] = values
                count += 1
    except (ValueError, IndexError, csv.Error):
        raise DuckWalkError(
            f"Line {start + reader.line_num} of {path} does not have four numbers. Mend it, or delete it."
        ) from None
    return rows[:count]


def _checked(rows: NDArray[np.float64], path: Path) -> NDArray[np.float64]:
    if not len(rows):
        return rows
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    rows[:, 0] -= rows[0, 0]
    if rows[-1, 0] > MAX_HOURS * 3600 or (len(rows) > 1 and np.median(np.diff(rows[:, 0])) > 1):
        raise DuckWalkError(f"{path} is over {MAX_HOURS} hours long, or too sparse. Check that t_s is in seconds.")
    size = np.median(np.linalg.norm(rows[:, 1:].clip(-1e6, 1e6), axis=1))
    if size and not _GRAVITY_MS2[0] <= size <= _GRAVITY_MS2[1]:
        raise DuckWalkError(f"Gravity is {size:.1f} in {path}, not about 9.8. Give m/s², with gravity included.")
    return rows
