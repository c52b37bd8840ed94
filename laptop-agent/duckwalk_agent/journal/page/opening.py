"""Serves the page until the user stops it, and opens their browser on it."""

import html
import os
import sys
import threading
import webbrowser
from pathlib import Path

from duckwalk.reports import until_stopped
from duckwalk.storage.files import write_whole
from duckwalk_agent.journal.page.server import Server, new_root
from duckwalk_agent.journal.page.site import Site
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.presence.attendance import has_desktop


def serve(laptop: Laptop, port: int, first_page: str, with_browser: bool) -> None:
    site, stopping = Site(laptop, root := new_root()), until_stopped()
    with Server(port, root, first_page, site.respond) as server:
        threading.Thread(target=server.serve_forever, args=[0.2], daemon=True).start()
        print(f"Your journal is at {server.url}\nThat address is for you alone. Press Ctrl-C to close it.")
        door = laptop.folders.state / f"journal-{server.server_address[1]}.html"
        try:
            if with_browser and _has_browser():
                _open_browser(door, server.url)
            site.work(stopping)
        finally:
            door.unlink(missing_ok=True)
            server.shutdown()


def _has_browser() -> bool:
    """With no screen, `webbrowser` would start a text browser in this terminal."""
    has_screen = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return bool(os.environ.get("BROWSER")) or (has_desktop() and has_screen)


def _open_browser(door: Path, url: str) -> None:
    """Other users can read a command line, so the browser is given a file of yours, which leads on to the token."""
    address = html.escape(url)
    page = f'<!doctype html><meta http-equiv="refresh" content="0; url={address}"><a href="{address}">Your journal</a>'
    write_whole(door, page.encode())
    threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
