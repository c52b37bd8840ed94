"""Reads rows straight from the pages of an SQLite file, by https://www.sqlite.org/fileformat2.html.

SQLite reaches a row through the header, the schema and a tree, so one bad page can hide many good ones from it.
Our stores zero what they delete, so this brings no deleted row back.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

Value = int | float | str | bytes | None

_TABLE_LEAF = 0x0D
_LEAF_HEADER_BYTES = 8
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS: dict[int, Value] = {0: None, 8: 0, 9: 1}
_REAL, _FIRST_STRING = 7, 12


def leaf_rows(file: bytes, page_bytes: int) -> Iterator[tuple[int, list[Value]]]:
    """The rowid and the values of each whole row, of whatever table."""
    for start in range(page_bytes, len(file), page_bytes):  # the first page holds only the schema
        page = file[start : start + page_bytes]
        cells = int.from_bytes(page[3:5]) if page[0] == _TABLE_LEAF else 0
        for at in range(_LEAF_HEADER_BYTES, min(len(page), _LEAF_HEADER_BYTES + 2 * cells), 2):
            with suppress(ValueError, LookupError, struct.error):
                yield _cell(file, page_bytes, page, int.from_bytes(page[at : at + 2]))


def _cell(file: bytes, page_bytes: int, page: bytes, at: int) -> tuple[int, list[Value]]:
    size, at = _varint(page, at)
    rowid, at = _varint(page, at)
    most, least = page_bytes - 35, (page_bytes - 12) * 32 // 255 - 23
    here = size if size <= most else least + (size - least) % (page_bytes - 4)
    here = here if here <= most else least
    record, following = bytearray(page[at : at + here]), page[at + here : at + here + 4]
    while len(record) < size:
        start = (int.from_bytes(following) - 1) * page_bytes
        if not 0 < start < len(file) - 4 or size > len(file):
            raise ValueError("the row goes on in a page that is not there")
        following = file[start : start + 4]
        record += file[start + 4 : start + page_bytes]
    return rowid, _values(bytes(record[:size]))


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values: list[Value] = []
    end = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        start, end = end, end + _size(kind)
        values.append(_value(kind, record[start:end]))
    if end != len(record):
        raise ValueError("the values do not fill the row")
    return values


def _size(kind: int) -> int:
    if kind >= _FIRST_STRING:
        return (kind - _FIRST_STRING) // 2
    return 0 if kind in _CONSTANTS else 8 if kind == _REAL else _INTEGER_BYTES[kind]


def _value(kind: int, data: bytes) -> Value:
    if kind >= _FIRST_STRING:
        return data.decode() if kind % 2 else data
    if kind == _REAL:
        return float(struct.unpack(">d", data)[0])
    return _CONSTANTS[kind] if kind in _CONSTANTS else int.from_bytes(data, signed=True)


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and where the next thing begins. The nine-byte form is beyond any size or rowid of ours."""
    number = 0
    for at in range(start, start + 8):
        number = number << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return number, at + 1
    raise ValueError("the number is too long")
