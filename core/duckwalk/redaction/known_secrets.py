"""Secrets that the detect-secrets project knows by their shape or their randomness.

Only its patterns are used. Its checks of whether a key is live, which would call the key's issuer, never run.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

_CANDIDATE = re.compile(r"(?<![\w+/=-])(?=[A-Za-z_+/=-]{0,200}\d)[\w+/=-]{20,}")
_AROUND = 80
_LONGEST = 400
"""Some of its patterns are quadratic, so each sees only a short stretch around something that could be a key."""
# Ours do these, and can tell a placeholder or a port from a password.
_SKIPPED = ("BasicAuthDetector", "IPPublicDetector", "PrivateKeyDetector", "JwtTokenDetector", "NpmDetector")
_RANDOM_TURNS = 0.45
"""In a key, most neighbours differ in being upper case, lower case or digits. In a long name or a path, few do."""
_ENTROPY_BITS = 4.0
"""A character. Its own default, 4.5, misses most keys of under forty characters."""
_DIGEST = re.compile(r"(?i)(?:sha\d+|h1)[-:]")


def known_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each begins and ends. The library is imported only for a candidate, which speech never holds."""
    for candidate in _CANDIDATE.finditer(text):
        start, end = candidate.span()
        value_at = start + candidate[0].rstrip("=").rfind("=") + 1
        if _is_random(text[value_at:end][:_LONGEST]) and not _DIGEST.search(text, max(0, start - 7), start + 7):
            yield value_at, end
        offset = max(0, start - _AROUND)
        for left, right in _by_shape(text[offset : min(end, start + _LONGEST) + _AROUND]):
            yield offset + left, offset + right


@lru_cache(maxsize=64)
def _by_shape(stretch: str) -> list[tuple[int, int]]:
    spans = []
    for match in (match for pattern in _rules()[0] for match in pattern.finditer(stretch)):
        longest = max(filter(None, match.groups()), key=len, default="")
        secret = longest if len(longest) >= 20 else match[0].strip(' \t\n=:"')
        if re.search(r"\d", secret):
            spans.append((at := stretch.index(secret, match.start()), at + len(secret)))
    return spans


def _is_random(word: str) -> bool:
    kinds = [letter.isupper() + 2 * letter.isdigit() for letter in word if letter.isalnum()]
    if len(set(kinds)) < 3 or sum(first != second for first, second in pairwise(kinds)) < _RANDOM_TURNS * len(word):
        return False
    entropy = _rules()[1]
    return bool(entropy.calculate_shannon_entropy(word) > entropy.entropy_limit)


@cache
def _rules() -> tuple[list[re.Pattern[str]], Any]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    plugins: Any = get_mapping_from_secret_type_to_class().values()
    shapes = [one for plugin in plugins if plugin.__name__ not in _SKIPPED for one in getattr(plugin, "denylist", ())]
    return shapes, Base64HighEntropyString(limit=_ENTROPY_BITS)
