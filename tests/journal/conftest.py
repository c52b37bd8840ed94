import pytest

from tests.support.desk import open_store
from tests.support.journal import bring_home, notice_walk, solve, talk_walk


@pytest.fixture
def store(home):
    """Walk 1 is a notice walk, and walk 2 became a case. It stays open, as the agent's does."""
    with open_store(home) as opened:
        bring_home(opened, notice_walk())
        solve(opened, bring_home(opened, talk_walk()).walk)
        yield opened
