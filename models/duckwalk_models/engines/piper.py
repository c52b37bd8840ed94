"""Text to speech with Piper."""

import json
import os
from pathlib import Path

import numpy as np

from duckwalk.sound import Sound
from duckwalk_models.profiles import engine_threads

_BETWEEN_SENTENCES_S = 0.25


class Piper:
    def __init__(self, path: Path, steady: bool = False) -> None:
        """A `steady` voice says a line the same way every time, and sounds a little flatter for it."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when onnxruntime is imported
        import onnxruntime
        from piper import PiperConfig, PiperVoice, SynthesisConfig

        onnxruntime.set_seed(0)
        self._manner = SynthesisConfig(noise_scale=0, noise_w_scale=0) if steady else None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = engine_threads()
        options.log_severity_level = 3
        # The arena keeps its high-water mark for good, and spinning threads take the cores from the next stage.
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._voice = PiperVoice(
            session=onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"]),
            config=PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes())),
        )

    def speak(self, text: str) -> Sound:
        rate_hz = self._voice.config.sample_rate
        pause = np.zeros(int(_BETWEEN_SENTENCES_S * rate_hz), np.float32)
        # Piper would read [[this]] as phonemes.
        sentences = self._voice.synthesize(text.replace("[", " ").replace("]", " ").replace("\0", " "), self._manner)
        parts = [part for sentence in sentences for part in (pause, sentence.audio_float_array)]
        return Sound(np.concatenate(parts[1:] or [pause[:0]]).astype(np.float32), rate_hz)
