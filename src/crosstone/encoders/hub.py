"""Pretrained models by hub name or folder: fetched once, identified by their content."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from crosstone.encoders import converted, originals
from crosstone.encoders.pooling import Pooling
from crosstone.errors import CrosstoneError
from crosstone.files import cache_folder, manifests, replacing

ENCODER = "intfloat/e5-small-v2"
TOPIC_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TEACHER = "google/flan-t5-base"
LARGE_TEACHER = "google/flan-t5-large"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
MULTILINGUAL_TEACHER = "nlptown/bert-base-multilingual-uncased-sentiment"

# The recipe's constants were measured with exactly these.
_PINNED = {
    ENCODER: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    TOPIC_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    TEACHER: "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    LARGE_TEACHER: "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    MULTILINGUAL_ENCODER: "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    MULTILINGUAL_TEACHER: "8f6f4e3a8f70be4b65d3a4a8762b6d781cda240d",
}
# How `model_checksum` begins for each of those, wherever its files came from.
_PINNED_CONTENTS = (
    "1f15f55992778a85160a5a8e",
    "0796c593f2db64985c91d3d2",
    "65a7475c071f4b5e09534fa0",
    "31d3a70b4cc1bf4f1783831b",
    "2390ed42155fe7d80e92b3cb",
    "631b74ba1f048fa67feb4bda",
)


@dataclass(frozen=True)
class ModelRef:
    """What a saved model records of a pretrained one. A folder gives its name, never its path.

    `checksum` covers the weights, settings, tokenizer and pooling. For the default models, and in
    all that crosstone 0.1 saved, it covers the weights alone.
    """

    name: str
    revision: str | None
    checksum: str


def source_folder(name: str, revision: str | None = None) -> Path:
    """The model's original files: the folder `name`, one in CROSSTONE_MODELS, or a download."""
    return _at_hand(name, revision) or _download(name, revision)


def pinned_source(name: str) -> Path:
    """The original files of a default model, checked to be exactly those."""
    folder = source_folder(name)
    originals.check_whole(folder)
    content = originals.model_checksum(folder, originals.weights_checksum(folder))
    if not content.startswith(_PINNED_CONTENTS):
        raise CrosstoneError(
            f"The files in {folder} are not those of {name} at revision {_PINNED[name]}."
        )
    return folder


def resolve(name: str) -> ModelRef:
    """Identify a model and make it ready to run. Only the first call needs the network."""
    local, entry = _local_folder(name), _current_entry(name)
    ref = _recorded(entry)
    # Only here is a folder's path known, so only here can its copy be mended.
    if ref and (not local or manifests.is_intact(runtime_path(ref))):
        return ref
    try:
        folder = _whole_source(name, None)
    except CrosstoneError:
        if ref := _recorded(_entry(name, None)):  # Where crosstone 0.1 recorded it.
            return ref
        raise
    originals.check_whole(folder)
    weights = originals.weights_checksum(folder)
    content = originals.model_checksum(folder, weights)
    ref = ModelRef(
        name=folder.resolve().name if Path(name).is_dir() else name,
        revision=None if local else folder.name,
        checksum=weights if content.startswith(_PINNED_CONTENTS) else content,
    )
    with FileLock(runtime_path(ref).with_suffix(".lock")):
        if not manifests.is_intact(runtime_path(ref)):
            converted.make_copy(ref.name, folder, Pooling.of_model(folder), runtime_path(ref))
    with replacing(entry) as draft:
        draft.write_text(json.dumps(asdict(ref)), encoding="utf-8")
    return ref


def converted_ref(name: str) -> ModelRef | None:
    """The model's copy, if this crosstone or version 0.1 has converted it before."""
    return _recorded(_current_entry(name)) or _recorded(_entry(name, None))


def runtime_folder(ref: ModelRef, make: Callable[[ModelRef, Path], None] | None = None) -> Path:
    """The converted copy in the cache, made again if it is absent or damaged."""
    folder = runtime_path(ref)
    if manifests.is_intact(folder):
        return folder
    try:
        with FileLock(folder.with_suffix(".lock")):
            if not manifests.is_intact(folder):
                (make or _mend)(ref, folder)
    except OSError as error:
        if not converted.is_usable_without_manifest(folder):
            raise CrosstoneError(
                f"The copy of {ref.name} in {folder} is absent or damaged, and can't be written: "
                f"{error.strerror or error}. Set CROSSTONE_CACHE to a folder that can be."
            ) from error
    return folder


def _mend(ref: ModelRef, folder: Path) -> None:
    """A copy without checksums is trusted only where its originals are not at hand."""
    with suppress(CrosstoneError):
        if not (folder / manifests.MANIFEST).exists() and _at_hand(ref.name, ref.revision):
            return _convert_again(ref, folder)
    if converted.is_usable_without_manifest(folder):
        return manifests.write_manifest(folder)
    try:
        return _convert_again(ref, folder)
    except CrosstoneError as error:
        if not folder.exists():
            raise
        raise CrosstoneError(f"The copy of {ref.name} in {folder} is damaged. {error}") from error


def _convert_again(ref: ModelRef, folder: Path) -> None:
    if ref.revision is None and "/" not in ref.name and not _local_folder(ref.name):
        raise CrosstoneError(
            f"This model was fitted with the pretrained model in a folder named {ref.name}. "
            "Pass the folder that contains it as --models, or set CROSSTONE_MODELS."
        )
    source = _whole_source(ref.name, ref.revision)
    originals.check_whole(source)
    weights = originals.weights_checksum(source)
    if ref.checksum == weights:
        pooling = Pooling.of_version_0_1(source)
    elif ref.checksum == originals.model_checksum(source, weights):
        pooling = Pooling.of_model(source)
    else:
        raise CrosstoneError(
            f"The weights, tokenizer or pooling in {source} are not those of the {ref.name} that "
            f"this model was fitted with (revision {ref.revision or ref.checksum[:12]})."
        )
    converted.make_copy(ref.name, source, pooling, folder)


def runtime_path(ref: ModelRef) -> Path:
    return cache_folder("models") / ref.checksum[:24]


def _current_entry(name: str) -> Path:
    local = _local_folder(name)
    return _entry(name, _stamps(local) if local else _PINNED.get(name, "latest"))


def _entry(name: str, version: object) -> Path:
    digest = hashlib.sha256(json.dumps([name, version]).encode()).hexdigest()
    return cache_folder("names") / f"{digest}.json"


def _recorded(entry: Path) -> ModelRef | None:
    with suppress(OSError, ValueError, TypeError):
        ref = ModelRef(**json.loads(entry.read_bytes()))
        if runtime_path(ref).exists():
            return ref
    return None


def _stamps(folder: Path) -> list[tuple[str, int, int]]:
    """Changes whenever a file of the model does."""
    files = filter(Path.is_file, sorted([*folder.glob("*"), *folder.glob("[!.]*/*")]))
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _local_folder(name: str) -> Path | None:
    candidates = [Path(name)]
    if models := os.environ.get("CROSSTONE_MODELS"):
        candidates += [Path(models, name), Path(models, name.rpartition("/")[2])]
    return next((folder for folder in candidates if folder.is_dir()), None)


def _at_hand(name: str, revision: str | None) -> Path | None:
    if local := _local_folder(name):
        return local
    from crosstone.encoders.download import cached_snapshot

    return cached_snapshot(name, revision or _PINNED.get(name))


def _download(name: str, revision: str | None) -> Path:
    from crosstone.encoders.download import download

    return download(name, revision or _PINNED.get(name))


def _whole_source(name: str, revision: str | None) -> Path:
    """Another program may have cached all but the pooling, which only the hub can tell."""
    if name not in _PINNED and not _local_folder(name):
        try:
            return _download(name, revision)
        except CrosstoneError:
            if not _at_hand(name, revision):
                raise
    return source_folder(name, revision)
