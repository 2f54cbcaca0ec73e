"""corrections.json, which belongs to the user as much as to crosstone."""

import json
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from crosstone.errors import CrosstoneError
from crosstone.files import replacing
from crosstone.insights.corrections.correction import Correction
from crosstone.reviews.formats.decoding import text_file
from crosstone.reviews.limits import Allowance
from crosstone.reviews.opening import naming

FILE_NAME = "corrections.json"
FORMAT_VERSION = 1
MAX_FILE_BYTES = 20_000_000

_EXAMPLE = '{"format_version": 1, "corrections": [{"action": "remove", "theme": "noise"}]}'


def read_corrections(path: Path) -> list[Correction]:
    """A bare list of corrections will do too."""
    with naming(path):
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise CrosstoneError("it is over the limit of 20 MB.")
        text = text_file(path, Allowance(size)).head(MAX_FILE_BYTES) if size else ""
        try:
            content = json.loads(text.strip() or "[]")
        except (ValueError, RecursionError) as error:
            raise CrosstoneError(f"it is not valid JSON: {error}. Mend it or move it.") from None
        content = content if isinstance(content, dict) else {"corrections": content}
        if content.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise CrosstoneError(
                f"it has the format {content['format_version']!r}, and this crosstone reads "
                f"format {FORMAT_VERSION}. Upgrade crosstone."
            )
        if not isinstance(entries := content.get("corrections"), list):
            raise CrosstoneError(f"it lists no corrections. It should look like {_EXAMPLE}.")
        corrections = []
        for number, entry in enumerate(entries, 1):
            try:
                corrections.append(Correction.from_dict(entry))
            except CrosstoneError as error:
                raise CrosstoneError(f"correction {number} is wrong. {error}") from None
        return corrections


def write_corrections(
    path: Path, corrections: Sequence[Correction], known: Collection[Correction]
) -> None:
    """Replace the file, unless it has a correction that isn't `known`, which would be lost."""
    if list(corrections) == _stored(path):
        return
    entries = [correction.to_dict() for correction in corrections]
    content = {"format_version": FORMAT_VERSION, "corrections": entries}
    data = (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()
    if len(data) > MAX_FILE_BYTES:
        raise CrosstoneError(f"Can't write {path}: the corrections are over the limit of 20 MB.")
    with replacing(path) as draft:
        # Read again under the lock, since another program may be saving too.
        if others := [each for each in _stored(path) if each not in known]:
            raise CrosstoneError(
                f"{path} has a correction that this analysis lacks: {others[0]}. Nothing was "
                "saved, so as not to lose it. Open that folder's analysis again, analyse with "
                "the folder as `out`, or save to another folder."
            )
        if path.exists() and not os.access(path, os.W_OK):
            raise CrosstoneError(f"Can't write {path}: it is read-only.")
        draft.write_bytes(data)


def _stored(path: Path) -> list[Correction]:
    return read_corrections(path) if path.exists() else []
