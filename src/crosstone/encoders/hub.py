"""Pretrained models by hub name or folder: fetched once, identified by their weights."""

import hashlib
import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from crosstone.errors import CrosstoneError
from crosstone.files import cache_folder, replacing

ENCODER = "intfloat/e5-small-v2"
TEACHER = "google/flan-t5-base"
LARGE_TEACHER = "google/flan-t5-large"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"

# The recipe's constants were measured with exactly these.
_PINNED = {
    ENCODER: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    TEACHER: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    LARGE_TEACHER: "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    MULTILINGUAL_ENCODER: "4328cf26390c98c5e3c738b4460a05b95f4911f5",
}
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_SMALL_FILES = ["*.json", "*.txt", "*.model"]


@dataclass(frozen=True)
class ModelRef:
    """What a saved model records of a pretrained one. A folder gives its name, never its path."""

    name: str
    revision: str | None
    checksum: str


def source_folder(name: str, revision: str | None = None) -> Path:
    """The model's original files: the folder `name`, one in CROSSTONE_MODELS, or a download."""
    return _local_folder(name) or _download(name, revision or _PINNED.get(name))


def resolve(name: str) -> ModelRef:
    """Identify a model and make it ready to run. Only the first call needs the network."""
    local = _local_folder(name)
    key = [(str(f.resolve()), f.stat().st_mtime_ns) for f in _weights(local)] if local else None
    digest = hashlib.sha256(json.dumps([name, key or _PINNED.get(name)]).encode()).hexdigest()
    entry = cache_folder("names") / f"{digest}.json"
    if entry.exists():
        ref = ModelRef(**json.loads(entry.read_bytes()))
        if _runtime_path(ref).exists():
            return ref
    folder = source_folder(name)
    ref = ModelRef(
        name=folder.resolve().name if Path(name).is_dir() else name,
        revision=None if local else folder.name,
        checksum=_checksum(folder),
    )
    _convert(ref, folder)
    with replacing(entry) as draft:
        draft.write_text(json.dumps(asdict(ref)), encoding="utf-8")
    return ref


def runtime_folder(ref: ModelRef) -> Path:
    """The converted copy in the cache, made now if this machine lacks it."""
    if not _runtime_path(ref).exists():
        if ref.revision is None and "/" not in ref.name and not _local_folder(ref.name):
            raise CrosstoneError(
                f"This model was fitted with the pretrained model in a folder named {ref.name}. "
                "Pass the folder that contains it as --models, or set CROSSTONE_MODELS."
            )
        folder = source_folder(ref.name, ref.revision)
        if _checksum(folder) != ref.checksum:
            raise CrosstoneError(
                f"The weights in {folder} are not those of the {ref.name} that this model was "
                f"fitted with (revision {ref.revision or ref.checksum[:12]})."
            )
        _convert(ref, folder)
    return _runtime_path(ref)


def _runtime_path(ref: ModelRef) -> Path:
    return cache_folder("models") / ref.checksum[:24]


def _local_folder(name: str) -> Path | None:
    candidates = [Path(name)]
    if models := os.environ.get("CROSSTONE_MODELS"):
        candidates += [Path(models, name), Path(models, name.rpartition("/")[2])]
    return next((folder for folder in candidates if folder.is_dir()), None)


def _weights(folder: Path) -> list[Path]:
    for pattern in _WEIGHTS:
        if files := sorted(folder.glob(pattern)):
            return files
    raise CrosstoneError(f"{folder} is not a pretrained model: it has no model.safetensors.")


def _checksum(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in _weights(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    failure: Exception | None = None
    for cached_only, weights in ((only, weights) for only in (True, False) for weights in _WEIGHTS):
        try:
            folder = snapshot_download(
                name,
                revision=revision,
                allow_patterns=[*_SMALL_FILES, weights],
                ignore_patterns=["onnx/*", "openvino/*"],
                local_files_only=cached_only,
            )
        except Exception as error:  # The client raises its transport's errors as well as its own.
            failure = error
            if cached_only:
                continue
            break
        if any(Path(folder).glob(weights)):
            return Path(folder)
    cause = str(failure or "it has no weights").strip().splitlines()[0]
    raise CrosstoneError(
        f"Can't download the model {name} from the model hub (huggingface.co), and no folder has "
        f"that name: {cause}\nCheck the name and the connection, or pass a folder that holds the "
        "model as --models."
    ) from failure


def _convert(ref: ModelRef, folder: Path) -> None:
    destination = _runtime_path(ref)
    with FileLock(destination.with_suffix(".lock")):
        if destination.exists():
            return
        print(f"Preparing {ref.name} for fast scoring (once)", file=sys.stderr)
        with replacing(destination) as draft:
            # Another process, so that this one neither imports torch nor keeps its memory.
            command = [sys.executable, "-m", "crosstone.encoders.convert", str(folder), str(draft)]
            done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
            if done.returncode:
                cause = (done.stderr.strip().splitlines() or ["it ran out of memory"])[-1]
                raise CrosstoneError(f"Can't prepare the model {ref.name}: {cause}")
