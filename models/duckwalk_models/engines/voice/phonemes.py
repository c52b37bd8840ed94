"""How English words sound, by the espeak-ng that comes with Piper."""

import re
from functools import cache, lru_cache
from typing import Any

_NOT_A_SOUND = re.compile(r"[\W\dˈˌːʲ]")


@lru_cache(maxsize=2048)
def phonemes(text: str) -> str:
    """In the phonetic alphabet, without stress, length or the gaps between words."""
    sentences = _espeak().phonemize("en-us", re.sub(r"[^\w' ]", " ", text))
    return _NOT_A_SOUND.sub("", "".join(sound for sentence in sentences for sound in sentence))


@cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()
