import os

import pytest
from hypothesis import HealthCheck, settings

from duckwalk.settings.folders import Folders
from duckwalk_mind.mind import Mind
from duckwalk_models.engines.loading import Engines
from tests.support.bluez import bluez  # noqa: F401

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("DUCKWALK_THREADS", "1")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test sees the user's own config, walks, desktop or Bluetooth. The path is short, since a socket's must be."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DUCKWALK_HOME", str(folder))
    monkeypatch.setenv("DUCKWALK_DESKTOP", "none")
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={folder}/no-bus")
    return folder


@pytest.fixture(scope="session")
def engines(tmp_path_factory):
    empty = tmp_path_factory.mktemp("config")
    return Engines.configured(Folders(empty, empty, Folders.from_environment().models), "zero2")


@pytest.fixture(scope="session")
def tuned_mind(engines):
    return Mind(engines.language())


@pytest.fixture(scope="session")
def plain_mind():
    return Mind(None)


@pytest.fixture(scope="session")
def walker(engines):
    """Turns text into a sound in the walker's voice."""
    return engines.voice("walker-voice", steady=True).speak


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold a fresh key, and each of xdist's workers must name a test alike."""
    return argname if isinstance(val, bytes) else None
