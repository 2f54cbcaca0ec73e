"""Running a pretrained network over token ids, in small unpadded batches on every core."""

import ctypes
import hashlib
import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import cast

from crosstone.arrays import Floats
from crosstone.encoders.cache import active_cache
from crosstone.encoders.engines import TokenIds, read_facts, read_tokenizer
from crosstone.encoders.hardware import Runner, best_runner
from crosstone.encoders.hub import ModelRef, runtime_folder, runtime_path
from crosstone.encoders.pooling import CLASSIFIER_FILE, Pooling
from crosstone.errors import CrosstoneError
from crosstone.files.manifests import MANIFEST, is_intact
from crosstone.forks import after_fork
from crosstone.progress import progress

_BATCH_TOKENS = {"cpu": 320, "cuda": 16_384}
_EXPRESS_TOKENS = 512
_CACHE_CHUNK = 2048

_shared: dict[ModelRef, "Network"] = {}
# One for each model, so that a download doesn't hold up the models that are loaded.
_loading: dict[ModelRef, threading.Lock] = {}
_alive: "weakref.WeakSet[Network]" = weakref.WeakSet()


class Network:
    """One model, whose weights load on first use. Thread-safe, and shared in the process."""

    def __init__(self, ref: ModelRef, folder: Path) -> None:
        self.ref = ref
        self._folder = folder
        # Cached outputs belong to these very files, so a mended copy gets none of a broken one's.
        manifest = self._folder / MANIFEST
        self._identity = ref.checksum + (manifest.read_text("utf-8") if manifest.exists() else "")
        facts = read_facts(self._folder)
        self.runtime = facts["runtime"]
        self.pooling = Pooling.load(facts["pooling"], self._folder)
        self._classifier = Pooling.load("first", self._folder, CLASSIFIER_FILE)
        self.tokenizer = read_tokenizer(self._folder)
        self._lock = threading.Lock()
        self._loaded: Runner | None = None
        _alive.add(self)

    def _load(self) -> Runner:
        try:
            return best_runner(self._folder, self.tokenizer)
        except CrosstoneError:
            raise
        except Exception as error:  # Neither library has an exception class of its own.
            device = os.environ.get("CROSSTONE_DEVICE")
            place = f" with CROSSTONE_DEVICE={device}" if device else ""
            raise CrosstoneError(f"Can't run {self.ref.name}{place}: {error}") from error

    @property
    def _runner(self) -> Runner:
        with self._lock:
            self._loaded = self._loaded or self._load()
            return self._loaded

    def _forget_threads(self) -> None:
        # Freeing the engine would wait for ever for its threads to end, so it is never freed.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._loaded))
        self._lock, self._loaded = threading.Lock(), None

    @property
    def device(self) -> str:
        return self._runner.device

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
        if not self._runner.engine.can_encode:
            raise CrosstoneError(f"{self.ref.name} generates text: use it as a teacher.")
        return self._runner.engine.hidden_states(batch)

    def next_logits(self, batch: list[TokenIds]) -> Floats:
        """The logits of the first answer token for equally long prompts, or a classifier's."""
        if self._classifier.dense:
            return self._classifier(self.hidden_states(batch))
        if self.runtime == "encoder":
            raise CrosstoneError(f"{self.ref.name} only encodes text: it can't be a teacher.")
        return self._runner.engine.next_logits(batch)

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
        results: list[Floats | None] = [None] * len(sequences)
        if cache:
            prefix = hashlib.sha256(
                f"{self._identity} {self.device} {cache_as}".encode()
            ).hexdigest()
            keys = [hashlib.sha256(f"{prefix} {ids}".encode()).digest()[:16] for ids in sequences]
            results = cache.get(keys)
        missing = [i for i, result in enumerate(results) if result is None]
        batches = self._batches(sequences, missing)
        is_short = sum(len(sequences[i]) for i in missing) <= _EXPRESS_TOKENS
        pool = self._runner.express_pool if is_short else self._runner.pool
        pending = pool.map(lambda rows: compute([sequences[i] for i in rows]), batches)
        unsaved: dict[bytes, Floats] = {}
        # Closing cancels the batches still waiting, so that Ctrl-C stops the work at once.
        with (
            closing(cast(Generator[Floats], pending)) as outputs,
            progress(description, total=len(missing), unit="passages") as bar,
        ):
            for rows, output in zip(batches, outputs, strict=True):
                for row, result in zip(rows, output, strict=True):
                    results[row] = result
                    if cache:
                        unsaved[keys[row]] = result
                bar.update(len(rows))
                if cache and (len(unsaved) >= _CACHE_CHUNK or rows is batches[-1]):
                    cache.put(list(unsaved), list(unsaved.values()))
                    unsaved.clear()
        return cast(list[Floats], results)

    def _batches(self, sequences: Sequence[TokenIds], rows: list[int]) -> list[list[int]]:
        by_length = defaultdict(list)
        for row in rows:
            by_length[len(sequences[row])].append(row)
        batches, budget = [], _BATCH_TOKENS[self.device]
        # Longest first, so that the workers finish together.
        for length, equals in sorted(by_length.items(), reverse=True):
            size = max(1, budget // length)
            batches += [equals[start : start + size] for start in range(0, len(equals), size)]
        return batches


def network(ref: ModelRef, prepare: Callable[[ModelRef], Path] = runtime_folder) -> Network:
    with _loading.setdefault(ref, threading.Lock()):
        if ref not in _shared:
            _shared[ref] = Network(ref, prepare(ref))
        return _shared[ref]


def load_in_background(refs: Sequence[ModelRef]) -> threading.Thread:
    """Load converted models in a thread. Any fault is left for the first use to mend or report."""

    def whole_copy(ref: ModelRef) -> Path:
        if not is_intact(folder := runtime_path(ref)):
            raise CrosstoneError(f"The copy of {ref.name} is damaged.")
        return folder

    def load() -> None:
        for ref in refs:
            with suppress(CrosstoneError):
                _ = network(ref, whole_copy).device

    thread = threading.Thread(target=load, name="crosstone-loading")
    thread.start()
    return thread


def devices_in_use() -> set[str]:
    return {used.device for used in _alive if used._loaded}


def _reset_in_child() -> None:
    """A forked child has none of its parent's threads, so each network loads again when used."""
    _loading.clear()
    for inherited in _alive:
        inherited._forget_threads()
    # SQLite's connections don't survive a fork, and nor do the tokenizers' threads.
    active_cache.set(None)
    if _alive:
        os.environ["TOKENIZERS_PARALLELISM"] = "false"


after_fork(_reset_in_child)
