"""Has any of the voices say some lines, each at its own speed and, where the synthesiser allows, pitch and accent."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile

from duckwalk.errors import DuckWalkError
from duckwalk.sound import Sound
from duckwalk_models.catalogue import CATALOGUE, Download
from duckwalk_models.download import download
from duckwalk_models.wake.speech.diphones import speak_diphones
from duckwalk_models.wake.speech.kokoro import fetch_kokoro, speak_kokoro
from duckwalk_models.wake.speech.voices import TRAINING

_HUB, _CORI = "rhasspy/piper-voices", "en/en_GB/cori/high/en_GB-cori-high.onnx"
_PIPER = {
    "ljspeech": CATALOGUE["duck-voice"].downloads,
    "john": CATALOGUE["walker-voice"].downloads,
    "cori": (
        Download(_HUB, _CORI, 114219352, "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903"),
        Download(_HUB, f"{_CORI}.json", 4963, "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec"),
    ),
}
_PROGRAMS = {
    "kokoro": ("npm", "npm"),
    "espeak": ("espeak-ng", "espeak-ng"),
    "flite": ("flite", "flite"),
    "diphone": ("festival", "festival"),
    "festival": ("text2wave", "festival festvox-kdlpc16k"),
}
"""The program that each synthesiser needs, and Debian's packages for it."""
_ACCENTS = ("en-us", "en-us", "en", "en-gb-x-rp", "en-gb-scotland", "en-gb-x-gbclan", "en-029", "en-us-nyc")
_SPEEDS = (0.75, 1.25)
_BLENDED = 0.7
"""The share of a Kokoro training voice's lines that are mixed with another training voice, to make a new one."""


def prepare(voice: str, folder: Path) -> None:
    """Downloads what the voice needs, or says what to install."""
    synthesiser, _, name = voice.partition("/")
    if synthesiser == "piper":
        for wanted in _PIPER[name]:
            download(wanted, folder / wanted.name)
        return
    program, packages = _PROGRAMS[synthesiser]
    if not shutil.which(program):
        raise DuckWalkError(f"The voice {voice} needs {program}. On Debian, run: apt-get install {packages}")
    if synthesiser == "kokoro":
        fetch_kokoro(folder)


def speak(voice: str, lines: Sequence[str], folder: Path, rng: np.random.Generator) -> Iterator[Sound]:
    synthesiser, _, name = voice.partition("/")
    if synthesiser == "piper":
        yield from _piper(folder / _PIPER[name][0].name, lines, rng)
        return
    if synthesiser == "diphone":
        yield from speak_diphones(name, lines, rng.uniform(*_SPEEDS, len(lines)).tolist(), rng)
        return
    for line in lines:
        speed = rng.uniform(*_SPEEDS)
        if synthesiser == "kokoro":
            yield speak_kokoro(folder, _blend(voice, rng), line, speed, rng)
        else:
            yield _run(voice, _command(synthesiser, name, speed, rng), line)


def _blend(voice: str, rng: np.random.Generator) -> dict[str, float]:
    others = [other for other in TRAINING if other.startswith("kokoro/") and other != voice]
    if voice not in TRAINING or rng.random() > _BLENDED:
        return {Path(voice).name: 1.0}
    share = rng.uniform(-0.3, 0.5)  # below zero, the voice is made less like the other than it was
    return {Path(voice).name: 1 - share, Path(rng.choice(others)).name: share}


def _piper(path: Path, lines: Sequence[str], rng: np.random.Generator) -> Iterator[Sound]:
    import onnxruntime
    from piper import PiperConfig, PiperVoice, SynthesisConfig

    onnxruntime.set_seed(int(rng.integers(2**31)))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
    voice = PiperVoice(session=onnxruntime.InferenceSession(str(path), options), config=config)
    for line in lines:
        sentences = voice.synthesize(line, SynthesisConfig(length_scale=1.1 / rng.uniform(*_SPEEDS)))
        yield Sound(np.concatenate([sentence.audio_float_array for sentence in sentences]), config.sample_rate)


def _command(synthesiser: str, name: str, speed: float, rng: np.random.Generator) -> list[str]:
    """It reads standard input, and the file to write goes last."""
    if synthesiser == "espeak":
        voice = f"{rng.choice(_ACCENTS)}+{name}".removesuffix("+plain")
        return ["espeak-ng", "-v", voice, "-s", f"{160 * speed:.0f}", "-p", str(rng.integers(25, 75)), "-w"]
    if synthesiser == "flite":
        manner = ["--setf", f"duration_stretch={1.1 / speed:.2f}", "--setf", f"f0_shift={rng.uniform(0.8, 1.4):.2f}"]
        return ["flite", "-voice", name, *manner, "-f", "-", "-o"]
    stretch = f"(Parameter.set 'Duration_Stretch {1.1 / speed:.2f})"
    return ["text2wave", "-eval", f"(voice_{name})", "-eval", stretch, "-o"]


def _run(voice: str, command: list[str], line: str) -> Sound:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "line.wav"
        done = subprocess.run([*command, str(path)], input=f"{line}\n", text=True, capture_output=True, check=False)
        # Festival reports a missing voice, and goes on in another.
        if done.returncode or "ERROR" in done.stderr or not path.exists():
            packages = _PROGRAMS[voice.partition("/")[0]][1]
            raise DuckWalkError(f"The voice {voice} did not speak. On Debian, run: apt-get install {packages}")
        return Sound(*soundfile.read(path, dtype="float32"))
