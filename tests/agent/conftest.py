from contextlib import closing

import pytest

from duckwalk_lab.demo.shop import Shop
from tests.support.desk import Desk
from tests.support.desktop import Desktop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path / "shop")


@pytest.fixture
def desk(home):
    with closing(Desk(home).start()) as running:
        yield running


@pytest.fixture
def desktop(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("desktop")
    with Desktop(folder) as running:
        monkeypatch.delenv("DUCKWALK_DESKTOP")
        monkeypatch.delenv("DISPLAY", raising=False)
        monkeypatch.setenv("GSETTINGS_BACKEND", "memory")
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder / 'sound'}")
        for bus in ("SESSION", "SYSTEM"):
            monkeypatch.setenv(f"DBUS_{bus}_BUS_ADDRESS", running.address)
        yield running
