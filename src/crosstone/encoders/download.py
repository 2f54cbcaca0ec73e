"""Fetching a pretrained model's files from the Hugging Face hub, into its client's cache."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

from crosstone.encoders.originals import WEIGHTS, missing_part
from crosstone.errors import CrosstoneError
from crosstone.progress import progress

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*_Dense/model.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def cached_snapshot(name: str, revision: str | None) -> Path | None:
    """The model's folder in the client's cache, unless another program left only a part of it."""
    for weights in WEIGHTS:
        # Besides a model that it lacks, the client refuses a name that no model could have.
        with suppress(LocalEntryNotFoundError, ValueError):
            folder = _snapshot(name, revision, weights, local_files_only=True)
            if not missing_part(folder):
                return folder
    return None


def download(name: str, revision: str | None) -> Path:
    """Fetch the files that the client's cache lacks, after saying how large they are."""
    try:
        for weights in WEIGHTS:
            files = snapshot_download(
                name,
                revision=revision,
                allow_patterns=[*_SMALL_FILES, weights],
                ignore_patterns=_OTHER_RUNTIMES,
                dry_run=True,
                tqdm_class=_NoBar,
            )
            if any(Path(file.filename).match(weights) for file in files):
                break
        else:
            raise CrosstoneError("it has no weights")
        if size := sum(file.file_size or 0 for file in files if file.will_download):
            shown = f"{size / 1e9:.1f} GB" if size > 9.5e8 else f"{max(size / 1e6, 1):.0f} MB"
            print(f"Downloading {name} ({shown}, once)", file=sys.stderr)
        with progress(f"Downloading {name}", total=round(size / 1e6), unit="MB") as bar:
            folder = _snapshot(name, revision, weights, tqdm_class=_feeding(bar))
        if missing := missing_part(folder):
            raise CrosstoneError(f"it has no {missing}")
    except Exception as error:  # The client raises its transport's errors as well as its own.
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise CrosstoneError(
            f"Can't download the model {name} from the model hub (huggingface.co), and no folder "
            f"has that name: {cause}\nCheck the name and the connection, or pass a folder that "
            "holds the model as --models."
        ) from error
    return folder


def _snapshot(name: str, revision: str | None, weights: str, **options: Any) -> Path:
    return Path(
        snapshot_download(
            name,
            revision=revision,
            allow_patterns=[*_SMALL_FILES, weights],
            ignore_patterns=_OTHER_RUNTIMES,
            **options,
        )
    )


class _NoBar(tqdm):
    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]


def _feeding(bar: Any) -> type[tqdm]:
    """Stands in for the client's bars, which count the same bytes as received and as written."""
    lock = threading.Lock()

    class Bytes(_NoBar):
        def __init__(self, *arguments: object, **options: object) -> None:
            super().__init__(*arguments, **options)
            self._counts_bytes = options.get("unit") == "B"

        def update(self, n: float | None = 1) -> None:
            with lock:
                self.n += n or 0
                if self._counts_bytes and (ahead := int(self.n / 1e6) - bar.n) > 0:
                    bar.update(ahead)

    return Bytes
