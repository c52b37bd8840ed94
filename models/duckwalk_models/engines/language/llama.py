"""A GGUF model in llama.cpp, through its C interface.

The `Llama` class always repacks weights, which copies them out of the mapped file, and keeps logits for a whole
batch. A Zero 2 can afford neither.
"""

import codecs
import ctypes
import platform
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duckwalk.errors import DuckWalkError
from duckwalk_models.engines.language.llama_bindings import bindings as c
from duckwalk_models.engines.language.prompt_cache import reusable_runs
from duckwalk_models.engines.protocols import (
    TUNED_KEY,
    Chat,
    Checkpoint,
    Completion,
    EngineFailure,
    LanguageModel,
    Usage,
    carry_on,
)
from duckwalk_models.profiles import Profile, engine_threads

_BATCH_TOKENS, _FRUGAL_BATCH_TOKENS = 64, 16
"""A job can be given up only between batches, and a Zero 2 takes a second over the smaller."""
_REMEMBERED_CHOICES = 32

# llama.cpp's log can quote the prompt. C keeps this pointer, so it has to outlive every model.
_SILENCE = c.llama_log_callback(lambda _level, _text, _data: None)


def open_gguf(path: Path, profile: Profile, checkpoint: Checkpoint = carry_on) -> LanguageModel:
    llama = Llama(path, profile, checkpoint)
    return llama if llama.tuned else LlamaChat(llama)


class Llama:
    def __init__(self, path: Path, profile: Profile, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._batch_tokens = _FRUGAL_BATCH_TOKENS if profile.frugal else _BATCH_TOKENS
        c.llama_log_set(_SILENCE, ctypes.c_void_p(0))
        c.llama_backend_init()
        loading = c.llama_model_default_params()
        # Repacking pays on Arm cores with dot products. On x86 it is the road to AMX, which some machines refuse.
        loading.use_extra_bufts = not profile.frugal and platform.machine() in ("aarch64", "arm64")
        model = c.llama_model_load_from_file(bytes(path), loading)
        running = c.llama_context_default_params()
        running.n_ctx = profile.context_tokens
        running.n_batch = running.n_ubatch = self._batch_tokens
        running.n_outputs_max = 1
        running.n_threads = running.n_threads_batch = engine_threads()
        context = c.llama_init_from_model(model, running) if model else None
        vocabulary = c.llama_model_get_vocab(model) if model else None
        if not (model and context and vocabulary):
            raise DuckWalkError(
                f"llama.cpp cannot load {path}. Check that it is a whole GGUF file that fits in memory."
            )
        self._model, self._context, self._vocabulary = model, context, vocabulary
        weakref.finalize(self, _free, context, model)
        self.context_tokens = profile.context_tokens
        self.tuned = c.llama_model_meta_val_str(model, TUNED_KEY.encode(), ctypes.create_string_buffer(8), 8) > 0
        self.usage = Usage()
        self._read: list[int] = []
        self._chosen: dict[tuple[str, ...], list[float]] = {}
        self._random = np.random.default_rng(0)

    def read(self, prompt: str) -> None:
        self._logits_after(self._fitted(self.tokenize(prompt), 0))

    def complete(self, prompt: str, max_tokens: int, stop: str, temperature: float = 0) -> Completion:
        return self.continue_from(self.tokenize(prompt), max_tokens, stop, temperature)

    def choose(self, prompt: str, options: Sequence[str]) -> list[float]:
        """A choice is remembered, since going back to an earlier prompt would lose all that has been read since."""
        if (odds := self._chosen.pop(key := (prompt, *options), None)) is None:
            logits = self._logits_after(self._fitted(self.tokenize(prompt), 0))
            scores = logits[[self.tokenize(option)[0] for option in options]]
            odds = [float(share) for share in np.exp(_log_softmax(scores))]
        self._chosen = dict([*self._chosen.items(), (key, odds)][-_REMEMBERED_CHOICES:])
        return odds

    def continue_from(self, prompt: list[int], max_tokens: int, stop: str, temperature: float) -> Completion:
        tokens = self._fitted(prompt, max_tokens)
        text, surprises = "", []
        decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
        for _ in range(max_tokens):
            logits = self._logits_after(tokens)
            noise = temperature * self._random.gumbel(size=len(logits)) if temperature else 0
            token = int(np.argmax(logits + noise))
            if c.llama_vocab_is_eog(self._vocabulary, token):
                break
            tokens.append(token)
            self.usage.written += 1
            surprises.append(-float(_log_softmax(logits)[token]))
            text += decoder.decode(self._piece(token))
            if ends := [index for index, character in enumerate(text) if character in stop]:
                text = text[: ends[0] + 1]
                break
        return Completion(text, float(np.mean(surprises or [0])), max(surprises, default=0))

    def tokenize(self, text: str, special: bool = False) -> list[int]:
        """Unless `special`, text that looks like a control token is only text."""
        data = text.encode(errors="replace")
        tokens = (c.llama_token * (len(data) + 4))()
        count = c.llama_tokenize(self._vocabulary, data, len(data), tokens, len(tokens), special, special)
        return list(tokens[:count])

    def chat_prompt(self, messages: Chat) -> str:
        template = c.llama_model_chat_template(self._model, None) or b"chatml"
        texts = [(role.encode(), text.encode(errors="replace")) for role, text in messages]
        array = (c.llama_chat_message * len(texts))(*(c.llama_chat_message(*pair) for pair in texts))
        buffer = ctypes.create_string_buffer(sum(len(text) + 256 for _, text in texts) + 1024)
        for form in (template, b"chatml"):
            if (length := c.llama_chat_apply_template(form, array, len(texts), True, buffer, len(buffer))) >= 0:
                break
        return buffer.raw[:length].decode(errors="replace")

    def _fitted(self, tokens: list[int], room: int) -> list[int]:
        """Callers keep prompts short in words, but a word can be many tokens. Then the middle goes."""
        limit = self.context_tokens - room
        return list(tokens) if len(tokens) <= limit else tokens[: limit // 4] + tokens[limit // 4 - limit :]

    def _logits_after(self, tokens: list[int]) -> NDArray[np.float32]:
        self._keep_what_serves(tokens[:-1])
        while len(self._read) < len(tokens):
            self._checkpoint()
            batch = tokens[len(self._read) : len(self._read) + self._batch_tokens]
            array = (c.llama_token * len(batch))(*batch)
            if status := c.llama_decode(self._context, c.llama_batch_get_one(array, len(batch))):
                raise EngineFailure(f"llama.cpp stopped with status {status}")
            self._read += batch
            self.usage.read += len(batch)
        size = c.llama_vocab_n_tokens(self._vocabulary)
        return np.ctypeslib.as_array(c.llama_get_logits_ith(self._context, -1), shape=(size,))

    def _keep_what_serves(self, tokens: list[int]) -> None:
        """Leaves in the cache as much of the tokens' beginning as it has, closing up where old lines have gone."""
        if not (memory := c.llama_get_memory(self._context)):
            self._read = []
            return
        runs = reusable_runs(self._read, tokens)
        kept = passed = 0
        for run in runs if self.tuned and c.llama_memory_can_shift(memory) else runs[:1]:
            if run.start > passed:
                c.llama_memory_seq_rm(memory, 0, kept, kept + run.start - passed)
                c.llama_memory_seq_add(memory, 0, kept + run.start - passed, -1, passed - run.start)
            kept, passed = kept + len(run), run.stop
        if not c.llama_memory_seq_rm(memory, 0, kept, -1):
            c.llama_memory_clear(memory, True)  # a recurrent model cannot forget just the end
            kept = 0
        self._read = tokens[:kept]

    def _piece(self, token: int) -> bytes:
        buffer = ctypes.create_string_buffer(256)
        return (
            buffer.raw[:length]
            if (length := c.llama_token_to_piece(self._vocabulary, token, buffer, len(buffer), 0, False)) > 0
            else b""
        )


class LlamaChat:
    """Any instruction-tuned GGUF, spoken to through its own chat template."""

    def __init__(self, llama: Llama) -> None:
        self._llama, self.usage = llama, llama.usage

    def chat(self, messages: Chat, max_tokens: int, temperature: float = 0) -> str:
        prompt = self._llama.chat_prompt([(role, self._only_text(text)) for role, text in messages])
        return self._llama.continue_from(self._llama.tokenize(prompt, special=True), max_tokens, "", temperature).text

    @staticmethod
    def _only_text(text: str) -> str:
        """Control tokens are written in angle or square brackets, and none has a space after the bracket."""
        return text.replace("<", "< ").replace("[", "[ ").replace("\0", "")


def _log_softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    shifted: NDArray[np.float32] = logits - logits.max()
    return shifted - np.float32(np.log(np.exp(shifted).sum()))


def _free(context: c.llama_context_p, model: c.llama_model_p) -> None:
    c.llama_free(context)
    c.llama_model_free(model)
