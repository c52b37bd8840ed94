"""The microphone and the speaker on a real sound card, kept going though a device is pulled out or a headset drops.

One thread makes every call to PortAudio, which can take a second, so the duck never waits for it.
"""

import threading
import time
from collections.abc import Callable, Mapping

import pyaudio
import soxr

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk.sound import HEARING_HZ, VOICE_HZ, Samples
from duckwalk_firmware.sound.port_audio import BUFFER_S, Device, LiveChannel, Part, PortAudio, close_stream
from duckwalk_firmware.sound.speaker import Speaker

_CHECK_S = 0.5
_STALLED_S = 2.0
"""A stream whose device has gone raises nothing. It just stops calling."""
_SEARCH_S, _RESTING_SEARCH_S = 3.0, 30.0
"""Each search reopens the speaker, which clicks, so one is made often only while the mic is wanted."""
_BEST_HZ = {"microphone": HEARING_HZ, "speaker": VOICE_HZ}

Names = str | tuple[str, ...]


def open_sound_card(config: BodyConfig, patient: bool = False) -> tuple["CardMicrophone", "CardSpeaker"]:
    """A part that is not there is an error, unless `patient`: then it is lost, and is looked for until it comes."""
    card = _Card({"microphone": config.microphone, "speaker": config.speaker}, patient)
    return card.microphone, card.speaker


def find_microphone(name: Names) -> "CardMicrophone":
    return _Card({"microphone": name}, patient=False).microphone


def find_speaker(name: Names) -> "CardSpeaker | None":
    try:
        return _Card({"speaker": name}, patient=False).speaker
    except DuckWalkError:
        return None


class CardMicrophone:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.is_lost = False
        self.hear: Callable[[Samples], None] | None = None
        self._changed = changed

    def open(self, hear: Callable[[Samples], None]) -> None:
        self.hear = hear
        self._changed()

    def close(self) -> None:
        self.hear = None
        self._changed()


class CardSpeaker(Speaker):
    """Its stream stays open and plays silence between sounds, since opening one makes an I2S amplifier click."""

    def __init__(self, close_card: Callable[[], None], prefer: Callable[[str], None]) -> None:
        super().__init__(VOICE_HZ)
        self.prefer = prefer
        self._close_card = close_card

    def close(self) -> None:
        self._close_card()


class _Card:
    def __init__(self, wanted: Mapping[Part, Names], patient: bool) -> None:
        self._names = {part: [names] if isinstance(names, str) else [*names] or [""] for part, names in wanted.items()}
        self._changed, self._is_closed, self._has_new_choice = threading.Event(), False, False
        self.microphone, self.speaker = CardMicrophone(self._changed.set), CardSpeaker(self._close, self._prefer)
        self._devices: dict[Part, Device] = {}
        self._streams: dict[Part, pyaudio.Stream] = {}
        self._called_s: dict[Part, float] = {}
        self._audio = PortAudio()
        if (failures := self._find_devices()) and not patient:
            self._audio.close()
            raise failures[0]
        self._mind_streams()
        self._keeper = threading.Thread(target=self._keep, daemon=True)
        self._keeper.start()

    def _close(self) -> None:
        self._is_closed = True
        self._changed.set()
        self._keeper.join(_STALLED_S)

    def _prefer(self, name: str) -> None:
        """For both parts, ahead of the config's names."""
        self._names = {part: [*dict.fromkeys([name, *names])] for part, names in self._names.items()}
        self._has_new_choice = True
        self._changed.set()

    def _keep(self) -> None:
        while not self._is_closed:
            self._changed.wait(_CHECK_S)
            self._changed.clear()
            if (self._has_new_choice and not self.speaker.is_playing) or self._should_search():
                self._has_new_choice = False
                self._let_go()
                self._audio = PortAudio()
                self._find_devices()
            self._mind_streams()
        self._let_go()

    def _should_search(self) -> bool:
        """For a lost part, or for a better one as the mic is about to open: a headset may have been switched on."""
        is_wanted = self.microphone.hear is not None
        if self.speaker.is_playing or time.monotonic() - self._searched_s < (
            _SEARCH_S if is_wanted else _RESTING_SEARCH_S
        ):
            return False
        is_second_best = not all(device.is_first_choice for device in self._devices.values())
        return len(self._devices) < len(self._names) or (
            is_second_best and is_wanted and "microphone" not in self._streams
        )

    def _find_devices(self) -> list[DuckWalkError]:
        failures = []
        for part, names in self._names.items():
            try:
                self._devices[part] = self._audio.find(part, names, _BEST_HZ[part])
            except DuckWalkError as error:
                failures.append(error)
        self._searched_s = time.monotonic()
        return failures

    def _mind_streams(self) -> None:
        for part in list(self._devices):
            is_wanted = part == "speaker" or self.microphone.hear is not None
            has_stalled = part in self._streams and time.monotonic() - self._called_s[part] > _STALLED_S
            if part in self._streams and (has_stalled or not is_wanted):
                close_stream(self._streams.pop(part))
            if has_stalled or (is_wanted and part not in self._streams and not self._open(self._devices[part])):
                del self._devices[part]
        self.microphone.is_lost, self.speaker.is_lost = (part not in self._devices for part in _BEST_HZ)
        if self.speaker.is_lost:
            self.speaker.retune(VOICE_HZ)  # or whoever waits for a sound to end would wait for ever

    def _open(self, device: Device) -> bool:
        resampler, live = soxr.ResampleStream(device.rate_hz, HEARING_HZ, 1), LiveChannel(device.channels)

        def recorded(data: bytes, _frames: int) -> None:
            self._called_s["microphone"] = time.monotonic()
            if hear := self.microphone.hear:
                hear(resampler.resample_chunk(live(device.decode(data))))

        def played(_data: bytes, frames: int) -> bytes:
            self._called_s["speaker"] = time.monotonic()
            return device.encode(self.speaker.draw(frames), frames)

        if device.part == "speaker" and device.rate_hz != self.speaker.rate_hz:
            self.speaker.retune(device.rate_hz)
        try:
            stream = self._audio.open(device, played if device.part == "speaker" else recorded)
        except DuckWalkError:
            return False
        self._streams[device.part], self._called_s[device.part] = stream, time.monotonic()
        if device.part == "speaker":
            self.speaker.drain_s = stream.get_output_latency() + BUFFER_S
        return True

    def _let_go(self) -> None:
        while self._streams:
            close_stream(self._streams.popitem()[1])
        self._devices.clear()
        self._audio.close()
