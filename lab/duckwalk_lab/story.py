"""Tells a walk in the terminal, as it happens."""

import os
import shutil
import sys
import textwrap

from duckwalk.reports import Report
from duckwalk.text import printable

_LABEL_WIDTH = 10
_MAX_WIDTH = 100
_COLOURS = {"duck": "33", "you": "36", "trouble": "31"}


class Story:
    def __init__(self, silent: bool = False) -> None:
        self._silent = silent
        self._coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        self._width = max(40, min(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, _MAX_WIDTH))

    def chapter(self, title: str) -> None:
        self._print("\n" + self._styled(title, "1"))

    def line(self, who: str, text: str, style: str = "") -> None:
        wrapped = [
            part
            for line in printable(text).splitlines()
            for part in textwrap.wrap(line, self._width - _LABEL_WIDTH, break_on_hyphens=False)
        ]
        for index, part in enumerate(wrapped):
            label = f"  {'' if index else who}".ljust(_LABEL_WIDTH)
            self._print(self._styled(label, _COLOURS.get(who, "2")) + self._styled(part, style))

    def follow(self, report: Report) -> None:
        """The conversation, from the duck's reports."""
        content = report.content
        match report.event:
            case "turn":
                self.line("you", content["heard"])
                self.line("duck", content["reply"] or "(keeps quiet)")
                blabbed = f", almost blabbed {len(content['blocked'])}×" if content["blocked"] else ""
                how = f"move: {content['move']}, source: {content['source']}, wait: {content['wait_s']:.1f} s"
                self.line("", f"({how}{blabbed})", "2")
            case "noting":
                self.line("", "(listening)", "2")
            case "noted":
                self.line("you", content["said"])
                self.line("entry", content["text"])
            case "says":
                self.line("duck", content["text"])
            case "trouble" if self._silent:
                print(f"duckwalk: {report.line}", file=sys.stderr)
            case "trouble":
                self.line("trouble", report.line)

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._coloured and style else text

    def _print(self, text: str) -> None:
        if not self._silent:
            print(text)
