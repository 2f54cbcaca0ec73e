"""Loading a model on the device that can run it, with a thread for each core."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from crosstone.encoders.engines import Engine, load_engine, try_batch


def worker_count() -> int:
    """The cores that this process may use, within a container's quota, or CROSSTONE_THREADS."""
    from joblib import cpu_count  # type: ignore[import-untyped]

    return int(os.environ.get("CROSSTONE_THREADS") or cpu_count())


class Runner:
    """A loaded engine, and the threads that feed it."""

    def __init__(self, folder: Path, tokenizer: Tokenizer, device: str) -> None:
        tune_process()
        self.device = device
        workers = worker_count() if device == "cpu" else 2
        self.pool = ThreadPoolExecutor(workers, "crosstone")
        #: For short jobs, which must not wait for a long one. The engine has a spare worker.
        self.express_pool = ThreadPoolExecutor(workers, "crosstone-express")
        # Loading sets OpenMP's thread count for its thread, which must not be the caller's.
        loading = self.pool.submit(load_engine, folder, device, workers + 1, tokenizer)
        self.engine: Engine = loading.result()
        if device != "cpu":
            # CTranslate2 looks for cuBLAS only when the first batch needs it.
            self.pool.submit(try_batch, self.engine).result()


def best_runner(folder: Path, tokenizer: Tokenizer) -> Runner:
    """On the GPU if a trial batch works there. CROSSTONE_DEVICE overrides."""
    import ctranslate2

    if chosen := os.environ.get("CROSSTONE_DEVICE"):
        return Runner(folder, tokenizer, chosen)
    if ctranslate2.get_cuda_device_count():
        try:
            return Runner(folder, tokenizer, "cuda")
        except Exception as error:  # Neither library has an exception class of its own.
            print(f"Using the processor, because the GPU failed: {error}", file=sys.stderr)
    return Runner(folder, tokenizer, "cpu")


def tune_process() -> None:
    """Together these make the encoder half again as fast."""
    # CTranslate2 leaves AVX-512 off, because processors before Ice Lake slow down under it.
    if "AVX512_ICL" in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()):
        os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")
    # Once it has freed a block this large, glibc keeps smaller ones instead of unmapping each.
    np.empty(16 << 20, np.uint8)
