"""Where an analysis gets its corrections from, and opening a saved one to correct it further."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.insights.corrections import FILE_NAME, Correction, Kept, read_corrections, read_edits
from crosstone.jobs.result import Analysis, Origin
from crosstone.jobs.state import find_state, inherited_before, read_state
from crosstone.methods.fitted import Model

Corrections: TypeAlias = PathLike | Iterable[Correction] | None

_LOG = logging.getLogger(__name__)
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def open_analysis(folder: PathLike) -> Analysis:
    """Open a saved analysis, with its corrections.json as that stands now.

    Parameters
    ----------
    folder : str or Path
        What `analyze` or `Analysis.save` wrote.

    Returns
    -------
    Analysis
        It can be corrected further and saved. No review is scored again.

    Raises
    ------
    CrosstoneError
        If the folder holds no analysis, or its corrections can't be read.
    """
    folder = Path(folder).expanduser()
    (baseline, inputs), corrections = read_state(folder), _kept_in(folder)
    done = baseline.corrected(corrections)
    return Analysis._of(baseline, done, Origin(inputs), corrections, folder)


@dataclass(frozen=True)
class Standing:
    """The corrections for a new analysis: its folder's, those of its model, and those `given`."""

    folder: Path | None
    inherited: Sequence[Correction]
    given: Sequence[Correction]

    @classmethod
    def of(
        cls, given: Corrections, folder: Path | None, model: object, saved: Model | None
    ) -> "Standing":
        """`model` is as the caller gave it, and `saved` is the same once loaded."""
        listed = given_corrections(given, folder)
        return cls(folder, _inherited(model, saved, listed) if saved else [], listed)

    def corrections(self) -> list[Correction]:
        own, inherited = _kept_in(self.folder) if self.folder else [], self.inherited
        if self.folder and (self.folder / FILE_NAME).exists():
            # One that this folder took before, and has no longer, was undone.
            inherited = lacking(inherited_before(self.folder), inherited)
        own += lacking(own, inherited)
        return own + lacking(own, self.given)


def given_corrections(given: Corrections, folder: Path | None) -> list[Correction]:
    """`folder` may have the analysis that an edited aspects.csv came from."""
    if isinstance(given, str | os.PathLike):
        path = Path(given).expanduser()
        if path.is_dir():
            return _kept_in(path) if find_state(path) else read_corrections(path / FILE_NAME)
        if path.suffix.lower() in _TABLES and path.exists():
            return _with_edits(path, folder)
        return read_corrections(path)
    entries = [given] if isinstance(given, Correction) else given or ()
    return [c if isinstance(c, Correction) else Correction.from_dict(c) for c in entries]


def _with_edits(path: Path, folder: Path | None) -> list[Correction]:
    """Its analysis's corrections, and then its own. Only that analysis shows what was edited."""
    home = next((each for each in (path.parent, folder) if each and find_state(each)), None)
    if home is None:
        raise CrosstoneError(
            f"Can't tell what was edited in {path}. Put it in the folder of the analysis that "
            "wrote it, and pass it from there."
        )
    analysis = open_analysis(home)
    made = analysis.corrections
    edits = read_edits(path, analysis._baseline.versions(made), made)
    return analysis.correct(*edits).corrections


def lacking(present: Sequence[Correction], wanted: Sequence[Correction]) -> list[Correction]:
    """Those of `wanted` that are not `present` already."""
    return [each for each in wanted if not any(other.covers(each) for other in present)]


def _kept_in(folder: Path) -> list[Correction]:
    return read_corrections(folder / FILE_NAME) if (folder / FILE_NAME).exists() else []


def _inherited(model: object, saved: Model, given: Sequence[Correction]) -> Sequence[Correction]:
    """The file beside an analysis's model may be newer than the model, and has the quotes too."""
    if isinstance(model, str | os.PathLike):
        path = Path(model).expanduser().resolve()
        if re.fullmatch(r"model(-\d+)?", path.name) and (path.parent / FILE_NAME).exists():
            return _kept_in(path.parent)
    kept = Kept.of(saved)
    if set(kept.checksums) <= {each.checksum for each in given}:
        return [each for each in given if each.checksum in kept.checksums]
    if len(kept.checksums) > len(kept.steps):
        _LOG.warning(
            "A model keeps only the corrections of themes. For those of quotes and for labels, "
            "give its analysis's %s as corrections.",
            FILE_NAME,
        )
    return lacking(given, kept.corrections)
