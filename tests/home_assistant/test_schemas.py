import subprocess

import msgspec
import pytest

from duckwalk.link.topics import Topics
from duckwalk_agent.home_assistant.discovery import describe
from tests.support.home_assistant import inside_home_assistant


@pytest.mark.parametrize("shares_brief", [False, True])
def test_home_assistant_takes_every_key_of_every_component(shares_brief):
    device = describe(Topics("duck-0a1b2c", "laptop"), shares_brief)
    judged = subprocess.run(inside_home_assistant("schemas.py"), input=msgspec.json.encode(device), capture_output=True)
    assert judged.returncode == 0, judged.stderr.decode()
    assert set(judged.stdout.decode().split()) == device["components"].keys() - (set() if shares_brief else {"brief"})
