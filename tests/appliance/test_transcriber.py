from contextlib import closing

import numpy as np

from duckwalk.sound import HEARING_HZ
from duckwalk_appliance.engines.supervisor import Supervisor
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.listening.phrases import Phrase
from duckwalk_appliance.listening.transcriber import Transcriber
from duckwalk_appliance.speaking.pronunciation import load_lines
from duckwalk_appliance.upkeep.pace import Pace


def phrase(*parts):
    samples = np.concatenate(parts)
    return Phrase(samples, 0, len(samples) / HEARING_HZ)


def test_a_long_phrase_is_previewed_at_a_breath_and_heard_only_once(engines, walker, tmp_path):
    start = walker("The report is empty on Monday morning, and the server is very slow,").at(HEARING_HZ)
    end = walker("but the tests all pass.").at(HEARING_HZ)
    inbox, heard = Inbox(), []
    with closing(Supervisor(engines, lambda _: None)) as supervisor:
        words = Transcriber(supervisor, inbox, Pace(), load_lines(tmp_path), lambda text, _: heard.append(text))
        words.guess(lambda: phrase(start))
        words.guess(None)
        inbox.run_next(60)
        assert ("report is empty" in words.preview, heard) == (True, [])

        words.take([phrase(start, end)])
        assert words.preview  # or the model would drop what it has read, just before it is needed
        inbox.run_next(60)
    (text,) = heard
    assert (text.count("report"), "tests" in text, words.preview) == (1, True, "")
