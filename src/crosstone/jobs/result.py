"""What `analyze` returns: its tables as frames, and the files that it writes."""

import html
import json
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl
from xlsxwriter.exceptions import FileCreateError

from crosstone.files import PathLike
from crosstone.indexed import with_index
from crosstone.insights.aspects import OPINION_COLUMNS, AspectModel
from crosstone.insights.findings import Evidence, Findings
from crosstone.jobs.outputs import plan_outputs
from crosstone.methods.fitted import Model, probability_column
from crosstone.report import render_page, write_workbook
from crosstone.reviews import join_columns, write_table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False)
class Analysis:
    """The result of `analyze`. Its tables are polars frames; `.to_pandas()` converts one.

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
    folder : pathlib.Path or None
        The folder that `save` last wrote to.
    paths : dict of str to pathlib.Path
        Where `save` last wrote each output, by its usual name, such as "report.html".
    """

    model: Model
    aspect_model: AspectModel | None
    evidence: Evidence
    findings: Findings
    _inputs: Sequence[object]
    _reused: Sequence[object]
    _index: "pd.Index | None" = None
    folder: Path | None = None
    paths: dict[str, Path] = field(default_factory=dict)

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """reviews.csv: every input record with its own columns, and ours."""
        probabilities = [probability_column(name) for name in self.evidence.classes]
        ours = ["sentiment", "confidence", *probabilities, "mixed", "aspects", "language", "note"]
        ours += [*["file"] * (len(self.evidence.readings) > 1), "themes"]
        table = join_columns(self.evidence.records, self.evidence.reviews.select(ours))
        return with_index(table, self._index)

    @property
    def opinions(self) -> pl.DataFrame:
        """aspects.csv: one row for each opinion and aspect."""
        return self.evidence.opinions.select(OPINION_COLUMNS.names())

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
        return {
            "reading": shared | totals | ({"group": "file"} if others else {}),
            "files": readings,
            "unscored": self.evidence.reviews["sentiment"].null_count(),
            **self.evidence.trust,
            **self.findings.to_json(),
            "unmentioned": [name for name in names if name not in self.aspects["aspect"]],
            "model": {"kind": self.model.kind, **self.model.about},
        }

    @cached_property
    def page(self) -> str:
        """report.html."""
        return render_page(self.evidence, self.findings)

    def save(self, folder: PathLike) -> dict[str, Path]:
        """Write the report, the tables and the model: all of them, or none if one fails.

        A file is replaced only if an earlier analysis wrote it, nobody has changed it and it is
        not an input. Otherwise the new one gets a number, as in reviews-2.xlsx.

        Parameters
        ----------
        folder : str or path-like
            The folder to write to. It is created if need be.

        Returns
        -------
        dict of str to pathlib.Path
            Where each output went, by its usual name. It is also kept as `paths`.

        Raises
        ------
        CrosstoneError
            If a file can't be written or replaced. The folder is then as it was.
        """
        writers: dict[str, Callable[[Path], object]] = {
            "reviews.csv": partial(write_table, self.reviews),
            "aspects.csv": partial(write_table, self.opinions),
            "to-check.csv": partial(write_table, self.to_check),
            "reviews.xlsx": self._write_workbook,
            "report.html": lambda path: path.write_text(self.page, encoding="utf-8"),
            **({"aspects.toml": self.aspect_model.write_file} if self.aspect_model else {}),
            "model": self.model.save,
            # A program that waits for the summary finds everything else in place.
            "summary.json": lambda path: path.write_text(
                json.dumps(self.summary, indent=2), encoding="utf-8"
            ),
        }
        outputs = plan_outputs(folder, self._inputs, self._reused)
        with outputs.writing():
            for name, write in writers.items():
                with outputs.draft(name) as draft:
                    write(draft)
        self.folder, self.paths = outputs.folder, outputs.paths
        return self.paths

    def _write_workbook(self, path: Path) -> None:
        try:
            write_workbook(self.evidence, self.findings, path)
        except FileCreateError as error:  # XlsxWriter's wrapping of the system's error.
            # Its half-made archive closes now, or it would print a traceback when collected.
            traceback.clear_frames((cause := error.args[0]).__traceback__)
            raise cause from None

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.0%} {name}" for name, share in self.summary["shares"].items())
        return f"<Analysis of {self.evidence.reviews.height:,} records: {shares}>"

    def _repr_html_(self) -> str:
        page = html.escape(self.page)
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
