"""What `analyze` returns: its tables as frames, and the files that it writes."""

import html
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.indexed import with_index
from crosstone.insights.aspects import OPINION_COLUMNS, AspectModel
from crosstone.insights.corrections import FILE_NAME, Correction, Kept, Outcome, write_corrections
from crosstone.insights.findings import Evidence, Findings, find
from crosstone.jobs.baseline import SNAPSHOT, Baseline, Corrected
from crosstone.jobs.outputs import STATE, names_in, plan_outputs
from crosstone.jobs.state import write_state
from crosstone.methods.fitted import Model, probability_column
from crosstone.report import render_page, write_workbook
from crosstone.reviews import csv_bytes, join_columns
from crosstone.storage import Stored

if TYPE_CHECKING:
    import pandas as pd

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Origin:
    """Where an analysis came from: `inputs` that it never replaces, and their pandas `index`."""

    inputs: Sequence[object]
    index: "pd.Index | None" = None


@dataclass(repr=False)
class Analysis:
    """The result of `analyze`. Its tables are polars frames; `.to_pandas()` converts one.

    A large file's `reviews` and `opinions` stay on disk until they are first asked for.

    Attributes
    ----------
    reviews : polars.DataFrame
        Every input record, in order, with its own columns and its scores. For pandas input,
        `to_pandas()` gives it the input's index.
    opinions : polars.DataFrame
        One row for each opinion and aspect.
    themes, aspects : polars.DataFrame
        The themes in Fix-first order, and the aspects ranked by complaints.
    to_check : polars.DataFrame
        The rows that are most worth labelling.
    summary : dict
        What summary.json holds: the class shares, the expected accuracy and the findings.
    page : str
        The report, as HTML.
    findings : Findings
        The rankings, trends, comparisons and quotes behind the report.
    model : Model
        The model that scored the reviews.
    corrections : list of Correction
        What a person has corrected, in order.
    outcomes : list of Outcome
        For each correction, how much it `changed`, or the `problem` if it matched nothing.
    folder : pathlib.Path or None
        The folder that it was opened from, or that `save` last wrote to.
    paths : dict of str to pathlib.Path
        Where `save` last wrote each output, by its usual name, such as "report.html".
    """

    model: Model
    aspect_model: AspectModel | None
    evidence: Evidence
    findings: Findings
    _baseline: Baseline
    _done: Corrected
    _origin: Origin
    #: Every correction that it has or has undone. No other may be dropped from a file.
    _known: frozenset[Correction]
    folder: Path | None = None
    paths: dict[str, Path] = field(default_factory=dict)

    @classmethod
    def _of(
        cls,
        baseline: Baseline,
        done: Corrected,
        origin: Origin,
        known: Iterable[Correction],
        folder: Path | None = None,
    ) -> "Analysis":
        evidence = baseline.evidence(done)
        findings, model = find(evidence), copy(baseline.model)
        model.attachments = model.attachments | {SNAPSHOT: Stored(findings.snapshot())}
        checksums = [correction.checksum for correction in done.corrections]
        Kept(done.ledger.steps if done.ledger else (), checksums).attach_to(model)
        known = frozenset([*known, *done.corrections])
        aspects = baseline.aspect_model
        return cls(model, aspects, evidence, findings, baseline, done, origin, known, folder)

    @property
    def corrections(self) -> list[Correction]:
        return self._done.corrections

    @property
    def outcomes(self) -> list[Outcome]:
        return list(self._done.outcomes)

    def correct(self, *corrections: Correction) -> "Analysis":
        """Apply more corrections, without scoring any review again.

        Parameters
        ----------
        *corrections : Correction
            They are applied in order. One that matches nothing is kept, and a warning is logged.

        Returns
        -------
        Analysis
            A new analysis. This one stays as it is, and so does its folder until `save`.
        """
        if not all(isinstance(each, Correction) for each in corrections):
            raise CrosstoneError('Give corrections such as Correction("remove", "noise").')
        done = self._baseline.corrected(corrections, self._done, is_new=True)
        for outcome in done.outcomes[len(self.outcomes) :]:
            if outcome.problem:
                _LOG.warning("Nothing matches %s: %s.", outcome.correction, outcome.problem)
        return self._of(self._baseline, done, self._origin, self._known, self.folder)

    def undo(self, position: int = -1) -> "Analysis":
        """Take back one correction.

        Parameters
        ----------
        position : int, default -1
            Its position in `corrections`. By default, the last.

        Returns
        -------
        Analysis
            A new analysis, as it would be without that correction.
        """
        left = self.corrections
        if not -len(left) <= position < len(left):
            raise CrosstoneError(f"There is no such correction to undo: it has {len(left)}.")
        del left[position]
        done = self._baseline.corrected(left)
        return self._of(self._baseline, done, self._origin, self._known, self.folder)

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """reviews.csv: every input record with its own columns, and ours."""
        return with_index(pl.concat(self._reviews(), rechunk=False), self._origin.index)

    def _reviews(self) -> Iterator[pl.DataFrame]:
        probabilities = [probability_column(name) for name in self.evidence.classes]
        ours = ["sentiment", "confidence", *probabilities, "mixed", "aspects", "language", "note"]
        ours += [*["file"] * (len(self.evidence.readings) > 1), "themes"]
        return map(join_columns, self.evidence.records, self.evidence.reviews.select(*ours))

    @cached_property
    def opinions(self) -> pl.DataFrame:
        """aspects.csv: one row for each opinion and aspect."""
        return self.evidence.opinions.select(*OPINION_COLUMNS).collect()

    @property
    def aspects(self) -> pl.DataFrame:
        """Aspects ranked by complaints."""
        return self.findings.aspects

    @property
    def themes(self) -> pl.DataFrame:
        """Themes in Fix-first order."""
        return self.findings.themes

    @property
    def to_check(self) -> pl.DataFrame:
        return self.evidence.to_check

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json."""
        readings = {reading.name: reading.to_json() for reading in self.evidence.readings}
        first, *others = readings.values()
        totals = {key: sum(r[key] for r in readings.values()) for key in ("records", "with_text")}
        # With several files, `reading` keeps what they have in common.
        shared = {k: v if all(o[k] == v for o in others) else None for k, v in first.items()}
        names = self.aspect_model.names if self.aspect_model else []
        counted = self.findings.tally.reviews["sentiment"]
        return {
            "reading": shared | totals | ({"group": "file"} if others else {}),
            "files": readings,
            "unscored": self.evidence.reviews["sentiment"].null_count(),
            "counts": {name: int((counted == name).sum()) for name in self.evidence.classes},
            **self.evidence.trust,
            **self.findings.to_json(),
            "unmentioned": [name for name in names if name not in self.aspects["aspect"]],
            "corrections": self.evidence.corrections,
            "model": {"kind": self.model.kind, **self.model.about},
        }

    @cached_property
    def page(self) -> str:
        """report.html."""
        return render_page(self.evidence, self.findings)

    def save_corrections(self, folder: PathLike | None = None) -> Path:
        """Write corrections.json alone, which is all that `open_analysis` and a rerun need.

        Parameters
        ----------
        folder : str or path-like, optional
            By default, the analysis's own `folder`.

        Returns
        -------
        pathlib.Path
            The file. It is not created while there are no corrections.

        Raises
        ------
        CrosstoneError
            If the file has corrections that this analysis has never had, which would be lost.
        """
        path = self._chosen(folder) / FILE_NAME
        write_corrections(path, self.corrections, self._known)
        return path

    def _chosen(self, folder: PathLike | None) -> Path:
        if (folder := self.folder if folder is None else folder) is None:
            raise CrosstoneError("This analysis has not been saved yet, so give a folder.")
        return Path(folder).expanduser()

    def save(self, folder: PathLike | None = None) -> dict[str, Path]:
        """Write the report, the tables and the model: all of them, or none if one fails.

        A file is replaced only if an earlier analysis wrote it, nobody has changed it and it is
        not an input. Otherwise the new one gets a number, as in reviews-2.xlsx. The corrections
        are saved first, as by `save_corrections`, and stay saved whatever fails afterwards.

        Parameters
        ----------
        folder : str or path-like, optional
            The folder to write to, which is created if need be. By default, its own `folder`.

        Returns
        -------
        dict of str to pathlib.Path
            Where each output went, by its usual name. It is also kept as `paths`.

        Raises
        ------
        CrosstoneError
            If a file can't be written or replaced. The folder is then as it was.
        """
        folder, inputs = self._chosen(folder), self._origin.inputs
        writers: dict[str, Callable[[Path], object]] = {
            "reviews.csv": partial(_write_csv, self._reviews()),
            "aspects.csv": partial(_write_csv, self.evidence.opinions.select(*OPINION_COLUMNS)),
            "to-check.csv": partial(_write_csv, [self.to_check]),
            "reviews.xlsx": lambda path: write_workbook(self.evidence, self.findings, path),
            "report.html": lambda path: path.write_text(self.page, encoding="utf-8"),
            **({"aspects.toml": self.aspect_model.write_file} if self.aspect_model else {}),
            "model": self.model.save,
            STATE: partial(write_state, self._baseline, names_in(folder, inputs)),
            # A program that waits for the summary finds everything else in place.
            "summary.json": lambda path: path.write_text(
                json.dumps(self.summary, indent=2), encoding="utf-8"
            ),
        }
        outputs = plan_outputs(folder, inputs)
        corrections = self.save_corrections(folder)
        with outputs.writing():
            for name, write in writers.items():
                with outputs.draft(name) as draft:
                    write(draft)
        self.folder, self.paths = outputs.folder, outputs.paths
        if corrections.exists():
            self.paths[FILE_NAME] = corrections
        return self.paths

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.0%} {name}" for name, share in self.summary["shares"].items())
        return f"<Analysis of {self.evidence.reviews.height:,} records: {shares}>"

    def _repr_html_(self) -> str:
        page = html.escape(self.page)
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _write_csv(parts: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for part in parts:
            file.write(csv_bytes(part, header=not file.tell()))
