"""Fine-tunes a SmolLM2 with LoRA on the CPU, resuming from its checkpoint if it was stopped."""

import hashlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from duckwalk_mind.training.trees import ROOT, Tokenize, Tree
from duckwalk_models.conversion.adapters import Factors

RANK = 16
SCALE = 2
TUNED_BLOCKS = 22
"""The last 22, of 30 or 32. The backward pass stops there, which saves a sixth of the time."""
_WARM_UP_STEPS = 20
_CHECKPOINT_STEPS = 10
_TUNED_LAYERS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


class Tuning:
    def __init__(self, base: Path) -> None:
        os.environ["HF_HUB_OFFLINE"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import peft
        import transformers

        torch.manual_seed(0)
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(base / "tokenizer.json"))
        self.tokenize: Tokenize = lambda text: tokenizer.encode(text, add_special_tokens=False)
        self._model = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
        blocks = list(range(self._model.config.num_hidden_layers))[-TUNED_BLOCKS:]
        lora = peft.LoraConfig(
            r=RANK, lora_alpha=RANK * SCALE, target_modules=_TUNED_LAYERS, layers_to_transform=blocks
        )
        peft.get_peft_model(self._model, lora)
        self._factors = {name: value for name, value in self._model.named_parameters() if value.requires_grad}
        self._optimizer = torch.optim.AdamW(self._factors.values(), weight_decay=0.05, fused=True)

    def train(self, trees: list[Tree], checks: Sequence[Tree], learning_rate: float, checkpoint: Path) -> None:
        """A step for each tree. `checks` are not learnt from."""
        run = hashlib.sha256(repr((trees, RANK, learning_rate)).encode()).hexdigest()
        steps = len(trees)
        done = self._resume(checkpoint, run)
        for step in tqdm(range(done, steps), desc=checkpoint.stem, initial=done, total=steps, mininterval=10):
            rate = learning_rate * min((step + 1) / _WARM_UP_STEPS, 1, (steps - step) / (0.7 * steps))
            self._step(trees[step], rate)
            if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
                self._save(checkpoint, run, step + 1)
        print(f"{checkpoint.stem}: loss {self._mean_loss(checks):.3f} on unseen examples", file=sys.stderr)

    def factors(self) -> dict[str, Factors]:
        trained = {name: value.detach().numpy() for name, value in self._factors.items()}
        layers = [name.partition(".lora_A")[0] for name in trained if ".lora_A" in name]
        return {
            f"{layer}.weight": (
                trained[f"{layer}.lora_A.default.weight"],
                SCALE * trained[f"{layer}.lora_B.default.weight"],
            )
            for layer in layers
        }

    def _step(self, tree: Tree, rate: float) -> None:
        (self._loss(tree) / _weight(tree)).backward()
        torch.nn.utils.clip_grad_norm_(self._factors.values(), 1.0)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()

    def _loss(self, tree: Tree) -> Any:
        """Summed over the targets. Each token attends to its ancestors, and its position is its depth."""
        sees = torch.eye(len(tree.tokens), dtype=torch.bool)
        for node, parent in enumerate(tree.parents):
            if parent != ROOT:
                sees[node] |= sees[parent]
        hidden = self._model.model(
            input_ids=torch.tensor([tree.tokens]),
            attention_mask=sees[None, None],
            position_ids=sees.sum(1)[None] - 1,
            use_cache=False,
        ).last_hidden_state[0]
        nodes, tokens, weights = map(torch.tensor, zip(*tree.targets, strict=True))
        logits = self._model.lm_head(hidden[nodes])
        return (torch.nn.functional.cross_entropy(logits, tokens, reduction="none") * weights).sum()

    def _mean_loss(self, trees: Sequence[Tree]) -> float:
        with torch.no_grad():
            return sum(float(self._loss(tree)) for tree in trees) / sum(map(_weight, trees))

    def _save(self, checkpoint: Path, run: str, step: int) -> None:
        draft = checkpoint.with_suffix(".part")
        torch.save(
            {"run": run, "step": step, "factors": self._factors, "optimizer": self._optimizer.state_dict()}, draft
        )
        draft.replace(checkpoint)

    def _resume(self, checkpoint: Path, run: str) -> int:
        """The steps already done, if the checkpoint is of this very run."""
        if not checkpoint.exists() or (saved := torch.load(checkpoint))["run"] != run:
            return 0
        self._model.load_state_dict(saved["factors"], strict=False)
        self._optimizer.load_state_dict(saved["optimizer"])
        return int(saved["step"])


def _weight(tree: Tree) -> float:
    return sum(weight for _, _, weight in tree.targets)
