"""The index's quick redaction must take out exactly what the slow one does."""

import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckwalk.redaction.rules import redact, rules
from duckwalk_agent.desk.index.source.redacting import redact_source
from tests.support.world import ROOT

FILLER = "a line of ordinary code, long enough to keep one hint well away from the next one along\n"


def assert_alike(text):
    quick = redact_source(text)
    assert quick.count("\n") == text.count("\n")
    assert quick.replace("\n", "") == redact(text).replace("\n", "")


def drawable(pattern):
    """Without what hypothesis would have to guess at: looking around, and long repeats."""
    plain = re.sub(r"\(\?<?[=!](?:\\.|\[(?:\\.|[^]\\])*\]|\([^()]*\)|[^()\\[])*\)", "", pattern.pattern)
    return re.compile(re.sub(r"\{(\d+),\d*\}", r"{\1}", plain), pattern.flags)


@pytest.mark.parametrize("rule", rules(), ids=lambda rule: rule.name)
@settings(max_examples=12)
@given(data=st.data())
def test_every_match_of_a_pattern_holds_one_of_its_hints(rule, data):
    match = data.draw(st.from_regex(drawable(rule.pattern), fullmatch=True, alphabet=string.printable + "\u212aſ"))
    assert_alike(f"{FILLER * 2}{match}\n{FILLER * 2}")


def test_the_two_agree_on_every_kind_of_secret_that_redaction_is_tested_on():
    from tests.core.test_redaction import test_a_secret_is_taken_out as table

    for form, secret in table.pytestmark[0].args[1]:
        assert_alike(f"{FILLER}é {FILLER}{form.format(secret)}\n{FILLER}")


def test_the_two_agree_on_real_code():
    assert_alike((ROOT / "tests/core/test_redaction.py").read_text())
