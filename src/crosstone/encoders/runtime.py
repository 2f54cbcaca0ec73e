"""Running a pretrained network over token ids, in small unpadded batches on every core."""

import functools
import hashlib
import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from crosstone.arrays import Floats
from crosstone.encoders.cache import active_cache
from crosstone.encoders.hub import ModelRef, runtime_folder
from crosstone.errors import CrosstoneError
from crosstone.progress import progress

TokenIds: TypeAlias = list[int]

_BATCH_TOKENS = {"cpu": 320, "cuda": 16_384}
_CACHE_CHUNK = 2048
_loading = threading.Lock()


def worker_count() -> int:
    """The cores that this process may use; CROSSTONE_THREADS sets fewer."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("CROSSTONE_THREADS") or usable or 1)


def device() -> str:
    """CUDA when present; CROSSTONE_DEVICE overrides."""
    return os.environ.get("CROSSTONE_DEVICE") or (
        "cuda" if ctranslate2.get_cuda_device_count() else "cpu"
    )


def _tune_process() -> None:
    """Together these make the encoder half again as fast."""
    # CTranslate2 leaves AVX-512 off, because processors before Ice Lake slow down under it.
    if "AVX512_ICL" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    # Once it has freed a block this large, glibc keeps smaller ones instead of unmapping each.
    np.empty(16 << 20, np.uint8)


class Network:
    """One loaded model. Thread-safe, and shared by everything in the process that uses it."""

    def __init__(self, ref: ModelRef, folder: Path | None = None) -> None:
        folder = folder or runtime_folder(ref)
        self.ref = ref
        _tune_process()
        self.device = device()
        workers = worker_count() if self.device == "cpu" else 2
        self._pool = ThreadPoolExecutor(workers, "crosstone")
        try:
            facts = json.loads((folder / "crosstone.json").read_bytes())
            self.runtime: str = facts["runtime"]
            self.pooling: str = facts["pooling"]
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            # Loading sets OpenMP's thread count for its thread, which must not be the caller's.
            self._model = self._pool.submit(self._load, str(folder), workers).result()
        except Exception as error:  # Neither library has an exception class of its own.
            raise CrosstoneError(
                f"Can't load {ref.name} on {self.device}: {error}\nIf the cached copy is damaged, "
                f"delete {folder}. To stay off the GPU, set CROSSTONE_DEVICE=cpu."
            ) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # A review that spells out "[SEP]" or "</s>" is still only text.
        self.tokenizer.encode_special_tokens = True

    def _load(self, folder: str, workers: int) -> Any:
        if self.runtime == "torch":
            from crosstone.encoders.torch_runtime import TorchModel

            return TorchModel(folder)
        kind = ctranslate2.Encoder if self.runtime == "encoder" else ctranslate2.Translator
        # One single-threaded worker a core beats one worker with many threads.
        precision = "int8_float32" if self.device == "cpu" else "float32"
        return kind(
            folder, self.device, compute_type=precision, inter_threads=workers, intra_threads=1
        )

    def token_ids(self, texts: Sequence[str]) -> list[TokenIds]:
        """Without the special tokens that `frame` gives."""
        encodings = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def frame(self, before: str = "", after: str = "") -> tuple[TokenIds, TokenIds]:
        """The tokens that go before and after a text: special ones, and those of a prompt."""
        probe = self.tokenizer.encode("a")
        own = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        opening, closing = self.token_ids([before, after])
        return probe.ids[: own[0]] + opening, closing + probe.ids[own[-1] + 1 :]

    def hidden_states(self, batch: list[TokenIds]) -> Floats:
        """The last layer's vector for each token of equally long sequences."""
        if self.runtime == "translator":
            raise CrosstoneError(f"{self.ref.name} generates text: use it as a teacher.")
        if self.runtime == "torch":
            return np.asarray(self._model.hidden_states(batch))
        states = self._model.forward_batch(batch).last_hidden_state
        return np.array(states.to_device(ctranslate2.Device.cpu))

    def next_logits(self, batch: list[TokenIds]) -> Floats:
        """The logits of the first answer token for equally long prompts."""
        if self.runtime == "encoder":
            raise CrosstoneError(f"{self.ref.name} only encodes text: it can't be a teacher.")
        if self.runtime == "torch":
            return np.asarray(self._model.next_logits(batch))
        results = self._model.translate_batch(
            [[self.tokenizer.id_to_token(i) for i in ids] for ids in batch],
            beam_size=1,
            max_input_length=0,
            max_decoding_length=1,
            min_decoding_length=0,
            return_end_token=True,
            return_logits_vocab=True,
        )
        first_steps = (result.logits[0][0].to_device(ctranslate2.Device.cpu) for result in results)
        return np.stack([np.array(step).ravel() for step in first_steps])

    def map(
        self,
        compute: Callable[[list[TokenIds]], Floats],
        sequences: Sequence[TokenIds],
        description: str,
        cache_as: str | None = None,
    ) -> list[Floats]:
        """Apply `compute` to batches of equal length, so that no result depends on padding.

        `cache_as` names the computation, for results that `caching` may keep.
        """
        cache = active_cache.get() if cache_as else None
        results: list[Any] = [None] * len(sequences)
        if cache:
            prefix = f"{self.ref.checksum} {self.device} {cache_as}"
            keys = [hashlib.sha256(f"{prefix} {ids}".encode()).digest()[:16] for ids in sequences]
            results = cache.recall(keys)
        missing = [i for i, result in enumerate(results) if result is None]
        batches = self._batches(sequences, missing)
        outputs: Any = self._pool.map(lambda rows: compute([sequences[i] for i in rows]), batches)
        unsaved: list[int] = []
        # Closing cancels the batches still waiting, so that Ctrl-C stops the work at once.
        with closing(outputs), progress(description, total=len(missing), unit="passages") as bar:
            for rows, output in zip(batches, outputs, strict=True):
                for row, result in zip(rows, output, strict=True):
                    results[row] = result
                bar.update(len(rows))
                unsaved += rows
                if cache and (len(unsaved) >= _CACHE_CHUNK or rows is batches[-1]):
                    cache.keep([keys[i] for i in unsaved], [results[i] for i in unsaved])
                    unsaved = []
        return results

    def _batches(self, sequences: Sequence[TokenIds], rows: list[int]) -> list[list[int]]:
        by_length = defaultdict(list)
        for row in rows:
            by_length[len(sequences[row])].append(row)
        batches = []
        # Longest first, so that the workers finish together.
        for length, equals in sorted(by_length.items(), reverse=True):
            size = max(1, _BATCH_TOKENS[self.device] // length)
            batches += [equals[start : start + size] for start in range(0, len(equals), size)]
        return batches


_load_once = functools.cache(Network)


def network(ref: ModelRef) -> Network:
    with _loading:
        return _load_once(ref)
