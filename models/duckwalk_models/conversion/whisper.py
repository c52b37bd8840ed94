"""Whisper from safetensors to whisper.cpp's ggml file: sizes, mel filters, vocabulary, then tensors."""

import json
import struct
from pathlib import Path
from typing import BinaryIO

import gguf
import numpy as np

from duckwalk_models.conversion.tensors import Tensor, read_tensors

_MAGIC = 0x67676D6C
_QUANTIZATION_VERSION = 2000
_FREQUENCY_BINS = 201
_SIZES = (
    "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers "
    "max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins"
)
_RENAMES = (
    ("model.", ""),
    ("layers.", "blocks."),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
)


def convert_whisper(sources: Path, target: Path, quantization: str) -> None:
    config = json.loads((sources / "config.json").read_bytes())
    file_type = _QUANTIZATION_VERSION + gguf.LlamaFileType[f"MOSTLY_{quantization.upper()}"]
    with target.open("wb") as file:
        _write_integers(file, _MAGIC, *(config[size] for size in _SIZES.split()), file_type)
        _write_integers(file, config["num_mel_bins"], _FREQUENCY_BINS)
        file.write(_mel_filters(config["num_mel_bins"]).tobytes())
        _write_vocabulary(file, json.loads((sources / "vocab.json").read_bytes()))
        for name, tensor in read_tensors(sources / "model.safetensors"):
            for old, new in _RENAMES:
                name = name.replace(old, new)
            _write_tensor(file, name, tensor, quantization)


def _write_integers(file: BinaryIO, *values: int) -> None:
    file.write(struct.pack(f"<{len(values)}i", *values))


def _mel_filters(count: int) -> Tensor:
    """Slaney's triangles of equal area, up to 8 kHz: evenly spaced below 1 kHz (mel 15), logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / log_step, count + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    bins_hz = np.linspace(0, 8000, _FREQUENCY_BINS)
    corners = [edges_hz[index : index + 3] for index in range(count)]
    return np.array([np.interp(bins_hz, hz, [0, 2 / (hz[2] - hz[0]), 0]) for hz in corners], dtype="<f4")


def _write_vocabulary(file: BinaryIO, ids: dict[str, int]) -> None:
    """Tokens are stored as bytes. vocab.json shows a visible byte as itself, and the others from U+0100 on."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in visible]
    byte_of = {chr(byte): byte for byte in visible} | {chr(256 + index): byte for index, byte in enumerate(others)}
    _write_integers(file, len(ids))
    for token in sorted(ids, key=ids.__getitem__):
        _write_integers(file, len(token))
        file.write(bytes(byte_of[character] for character in token))


def _write_tensor(file: BinaryIO, name: str, tensor: Tensor, quantization: str) -> None:
    if ".conv" in name:
        form, tensor = ("F16", tensor) if name.endswith("weight") else ("F32", tensor[:, None])
    else:
        form = quantization.upper() if tensor.ndim == 2 and "positional" not in name else "F32"
    kind = gguf.GGMLQuantizationType[form]
    _write_integers(file, tensor.ndim, len(name), kind, *reversed(tensor.shape))
    file.write(name.encode())
    file.write(gguf.quantize(tensor, kind).tobytes())
