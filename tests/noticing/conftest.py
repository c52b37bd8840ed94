import pytest

from duckwalk_mind.noticing import Noticer, load_noticer


@pytest.fixture(scope="session")
def plain():
    return Noticer(None)


@pytest.fixture(scope="session")
def tuned(engines):
    return load_noticer(engines)
