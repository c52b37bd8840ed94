"""From one phrase to its words, the same on a walk, in `try hear` and in the evaluation."""

from collections.abc import Sequence

from duckwalk.redaction.rules import redact
from duckwalk.sound import Samples
from duckwalk_appliance.listening.conditioning import cleaned
from duckwalk_appliance.listening.sound_alikes import with_names
from duckwalk_models.engines.protocols import Hearing


def recognise(hearing: Hearing, phrase: Samples, names: Sequence[str] = ()) -> str:
    return redact(with_names(hearing.transcribe(cleaned(phrase), names), names))
