"""py3langid's language detector. Unpacking it takes half a second, so the cache keeps it so."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crosstone.files import cache_folder, replacing
from crosstone.files.manifests import is_intact, write_manifest

_TABLES = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


@cache
def detector() -> Any:
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    name = f"{zlib.crc32((MODEL_DIR / MODEL_FILE).read_bytes()):08x}"
    with suppress(OSError):
        if is_intact(folder := cache_folder("languages") / name):
            weights, priors, codes, *automaton = (_mapped(folder, table) for table in _TABLES)
            moves, outputs, rows = (table.data for table in automaton)
            return LanguageIdentifier(
                weights, priors, codes.tolist(), moves, outputs, norm_probs=True, tk_row=rows
            )
    unpacked = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # A cache that can't be written only costs the time.
    with suppress(OSError), replacing(cache_folder("languages") / name) as draft:
        draft.mkdir()
        for table in _TABLES:
            np.save(draft / table, np.asarray(getattr(unpacked, table)))
        write_manifest(draft)
    return unpacked


def _mapped(folder: Path, table: str) -> NDArray[Any]:
    return np.asarray(np.load(folder / f"{table}.npy", mmap_mode="r"))
