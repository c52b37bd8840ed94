"""Reads a log of any size in flat memory, keeping its end and the neighbourhoods of trouble before that."""

import codecs
import re
from collections import deque
from collections.abc import Iterator
from io import BufferedIOBase

from duckwalk.text import encoding_of, printable

_BLOCK_BYTES = 1 << 18
_TAIL_BLOCKS = 3
_NEIGHBOURHOOD_BYTES = 2000
_NEIGHBOURHOODS = 24
"""Of the first ones, and of the last."""
_ALARMS = (b"Error", b"error:", b"error[", b"error TS", b"ERROR", b"FAIL", b"panic", b"Exception")
_STAMP = re.compile(
    r"^(?:[^\t\n]{1,80}\t[^\t\n]{1,120}\t)?"  # the job and the step, from `gh run view --log`
    r"\ufeff?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]? ",
    re.MULTILINE,
)


def read_log(file: BufferedIOBase) -> str:
    """Without colours, progress bars or leading timestamps. Not yet redacted."""
    first: list[bytes] = []
    last: deque[bytes] = deque(maxlen=_NEIGHBOURHOODS)
    tail: deque[bytes] = deque()
    was_cut = False
    for block in _utf8_blocks(file):
        # Beside line feeds, a carriage return redraws a progress bar. With none, it is the line end.
        tail.append(block if b"\n" in block.rstrip() else block.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        if len(tail) > _TAIL_BLOCKS:
            was_cut = True
            for piece in _alarming(tail.popleft()):
                (first if len(first) < _NEIGHBOURHOODS else last).append(piece)
    end = b"".join(tail)
    kept = b"".join([*first, *last, end.partition(b"\n")[2] if was_cut else end])
    return _STAMP.sub("", printable(kept.decode(errors="replace")))


def _utf8_blocks(file: BufferedIOBase) -> Iterator[bytes]:
    block = file.read(_BLOCK_BYTES)
    encoding = encoding_of(block)
    if encoding == "utf-8-sig" and block[1:64:2].count(0) > 24:
        encoding = "utf-16-le"  # Windows tools often leave the mark off
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
    block = block.removeprefix(codecs.BOM_UTF8)
    while block:
        yield block if encoding == "utf-8-sig" else decoder.decode(block).encode()
        block = file.read(_BLOCK_BYTES)


def _alarming(block: bytes) -> Iterator[bytes]:
    """Whole lines only: half a line could be the half of a secret that does not say what it is."""
    reached = 0
    for at in sorted(filter(lambda at: at >= 0, map(block.find, _ALARMS))):
        if at >= reached:
            piece = block[max(reached, at - _NEIGHBOURHOOD_BYTES // 2) : (reached := at + _NEIGHBOURHOOD_BYTES)]
            yield piece[piece.find(b"\n") + 1 : piece.rfind(b"\n") + 1]
