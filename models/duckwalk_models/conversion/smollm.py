"""SmolLM2 from safetensors to a quantized GGUF, with our adapter merged in so that the weights can stay mapped."""

import json
from pathlib import Path
from typing import Any

import gguf

from duckwalk_models.conversion.adapters import load_adapter
from duckwalk_models.conversion.tensors import Tensor, read_tensors
from duckwalk_models.engines.protocols import TUNED_KEY

_CHATML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def convert_smollm(sources: Path, target: Path, quantization: str, adapter: Path | None) -> None:
    config = json.loads((sources / "config.json").read_bytes())
    factors = load_adapter(adapter) if adapter else {}
    writer = gguf.GGUFWriter(target, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, json.loads((sources / "tokenizer.json").read_bytes()), config)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization.upper()}"])
    if adapter:
        writer.add_string(TUNED_KEY, "1")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in read_tensors(sources / "model.safetensors"):
        if name in factors:
            down, up = factors[name]
            tensor = tensor + up @ down
        if name.endswith("q_proj.weight"):
            tensor = _interleave_rotary_halves(tensor, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            tensor = _interleave_rotary_halves(tensor, config["num_key_value_heads"])
        # The embedding is also the output layer, where coarse steps change which word wins.
        form = "F32" if tensor.ndim == 1 else "Q8_0" if "embed_tokens" in name else quantization.upper()
        kind = gguf.GGMLQuantizationType[form]
        writer.add_tensor(str(names.get_name(name, (".weight",))), gguf.quantize(tensor, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _interleave_rotary_halves(weight: Tensor, heads: int) -> Tensor:
    """transformers rotates the two halves of a head against each other; llama.cpp rotates neighbours."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], config: dict[str, Any]) -> None:
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_CHATML)
