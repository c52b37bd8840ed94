"""Every model that DuckWalk knows, and the publishers' files that each is made from."""

from dataclasses import dataclass, replace
from typing import Literal

from duckwalk.errors import DuckWalkError

QUANTIZATIONS = ("q4_0", "q5_0", "q5_1", "q8_0")


@dataclass(frozen=True)
class Download:
    repository: str
    path: str
    size_bytes: int
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Model:
    name: str
    kind: Literal["hearing", "language", "voice", "vision"]
    downloads: tuple[Download, ...]
    quantization: str = ""
    adapter: str = ""
    """The LoRA adapter to merge in."""
    is_streamed: bool = False
    """A voice that is rebuilt to be small, and to sound before the sentence is finished."""

    @property
    def is_moonshine(self) -> bool:
        return self.name.startswith("moonshine")

    @property
    def files(self) -> tuple[str, ...]:
        """What it leaves in the cache. An engine opens the first."""
        if self.is_moonshine:
            return tuple(f"{self.name}.{part}" for part in ("encoder.onnx", "decoder.onnx", "weights", "pieces.json"))
        if self.kind == "vision":
            return tuple(f"{self.name}.{part}" for part in ("onnx", "weights", "labels.json"))
        if self.kind == "voice":
            return f"{self.name}.onnx", f"{self.name}.onnx.json", *[f"{self.name}.weights"] * self.is_streamed
        return (f"{self.name}-{self.quantization}.{'bin' if self.kind == 'hearing' else 'gguf'}",)


def _whisper(size: str, config: tuple[int, str], weights: tuple[int, str]) -> Model:
    repository = f"openai/whisper-{size}"
    vocabulary = (835550, "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9")
    files = {"config.json": config, "vocab.json": vocabulary, "model.safetensors": weights}
    return Model(f"whisper-{size}", "hearing", tuple(Download(repository, n, *f) for n, f in files.items()), "q8_0")


def _moonshine(size: str, config: tuple[int, str], encoder: tuple[int, str], decoder: tuple[int, str]) -> Model:
    repository = f"onnx-community/moonshine-{size}-ONNX"
    files = {
        "config.json": config,
        "tokenizer.json": (3761754, "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f"),
        "onnx/encoder_model.onnx": encoder,
        "onnx/decoder_model_merged.onnx": decoder,
    }
    return Model(f"moonshine-{size}", "hearing", tuple(Download(repository, n, *f) for n, f in files.items()))


def _smollm(size: str, quantization: str, config: tuple[int, str], weights: tuple[int, str]) -> Model:
    repository = f"HuggingFaceTB/SmolLM2-{size}-Instruct"
    tokenizer = (2104556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c")
    files = {"config.json": config, "tokenizer.json": tokenizer, "model.safetensors": weights}
    downloads = tuple(Download(repository, name, *file) for name, file in files.items())
    return Model(f"smollm2-{size.lower()}", "language", downloads, quantization)


def _tuned(base: Model, quantization: str, job: str = "phraser") -> Model:
    name = base.name.replace("smollm2", job)
    return replace(base, name=name, adapter=name, quantization=quantization)


def _voice(name: str, speaker: str, weights_sha256: str, config: tuple[int, str]) -> Model:
    repository, path = "rhasspy/piper-voices", f"en/en_US/{speaker}/medium/en_US-{speaker}-medium.onnx"
    weights = Download(repository, path, 63531379, weights_sha256)
    return Model(name, "voice", (weights, Download(repository, f"{path}.json", *config)))


def _resnet(depth: int, config: tuple[int, str], weights: tuple[int, str]) -> Model:
    name, files = f"resnet-{depth}", {"config.json": config, "model.safetensors": weights}
    return Model(name, "vision", tuple(Download(f"microsoft/{name}", n, *f) for n, f in files.items()))


_SMOLLM_135M = _smollm(
    "135M",
    "q8_0",
    config=(861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"),
    weights=(269060552, "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"),
)
_SMOLLM_360M = _smollm(
    "360M",
    "q8_0",
    config=(846, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
    weights=(723674912, "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e"),
)
_STOCK_VOICE = _voice(
    "stock-voice",
    "ljspeech",
    "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    config=(4972, "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860"),
)
_MODELS = (
    _moonshine(
        "tiny",
        config=(921, "558e1e02069137c796ace1e50c48d8fe451f04a295929138e6bea885517f0edb"),
        encoder=(30882331, "cbbf580f703b2af2137e0f6d14cd87f31cc67bd858bfd8715403a9489982d1a5"),
        decoder=(78227550, "4131cef00b62942e9cdef691101f2cc7dbbcd828d71eee8c6c46c28fd051d6cb"),
    ),
    _moonshine(
        "base",
        config=(922, "fab7241d1e9fc6c2370c4c6dfb5da79bb54d67ed9ab6b507ac51d29d2abe01d1"),
        encoder=(80818781, "153e128e7abd64a74ee47f2c3f585c3171c4d46cbb368b032827934c4e01e779"),
        decoder=(166211345, "58778763ca8438963190244d6b26572bdca2cedec56a4b91e828f3f2d69ef3c5"),
    ),
    _whisper(
        "tiny",
        config=(1983, "ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98"),
        weights=(151061672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
    ),
    _whisper(
        "base",
        config=(1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
        weights=(290403936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
    ),
    _tuned(_SMOLLM_135M, "q8_0"),
    _tuned(_SMOLLM_360M, "q8_0"),
    _tuned(_SMOLLM_135M, "q8_0", job="noticer"),
    _SMOLLM_135M,
    _SMOLLM_360M,
    _smollm(
        "1.7B",
        "q4_0",
        config=(908, "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"),
        weights=(3422777952, "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8"),
    ),
    replace(_STOCK_VOICE, name="duck-voice", is_streamed=True),
    _STOCK_VOICE,
    _voice(
        "walker-voice",
        "john",
        "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
        config=(4965, "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a"),
    ),
    _resnet(
        50,
        config=(69556, "a1be0f56d516d0b55f9844ce0fbfe5fb359195cba6c6c102d41ae6c202c84d5e"),
        weights=(102482854, "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e"),
    ),
)
CATALOGUE = {model.name: model for model in _MODELS}


def find_model(name: str) -> Model:
    """By name, with another quantization after a colon if wanted: `phraser-135m:q4_0`."""
    base, _, quantization = name.strip().lower().partition(":")
    if base not in CATALOGUE:
        raise DuckWalkError(f"There is no model named {name!r}. Use one of: {', '.join(CATALOGUE)}.")
    model = CATALOGUE[base]
    if quantization and not (model.quantization and quantization in QUANTIZATIONS):
        forms = ", ".join(QUANTIZATIONS)
        raise DuckWalkError(f"{base} has no {quantization!r} form. Whisper and the language models have: {forms}.")
    return replace(model, quantization=quantization or model.quantization)


def model_label(model: Model) -> str:
    """The name that `find_model` turns back into this model."""
    return model.name if model == CATALOGUE.get(model.name, model) else f"{model.name}:{model.quantization}"
