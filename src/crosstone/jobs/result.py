"""What `analyze` returns: its tables as frames, and the files that it writes."""

import html
import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from crosstone.files import PathLike, replacing
from crosstone.insights.aspects import AspectModel
from crosstone.insights.findings import Evidence, Findings
from crosstone.jobs.outputs import SUMMARY, plan_outputs, seal
from crosstone.methods.fitted import Model, probability_column
from crosstone.report import render_page, write_workbook
from crosstone.reviews import join_columns, write_table


@dataclass(repr=False)
class Analysis:
    """The tables are polars frames; `.to_pandas()` converts one."""

    model: Model
    aspect_model: AspectModel | None
    evidence: Evidence
    findings: Findings
    _inputs: Sequence[object]
    _reused: Sequence[object]
    #: Where `save` last wrote: the folder, and each output by its usual name.
    folder: Path | None = None
    paths: dict[str, Path] = field(default_factory=dict)

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """reviews.csv: every input record with its own columns, and ours."""
        probabilities = [probability_column(name) for name in self.evidence.classes]
        ours = ["sentiment", "confidence", *probabilities, "mixed", "aspects", "language", "note"]
        ours += ["file"] * (len(self.evidence.readings) > 1)
        return join_columns(self.evidence.records, self.evidence.reviews.select(ours))

    @property
    def opinions(self) -> pl.DataFrame:
        """aspects.csv: one row for each opinion on an aspect."""
        return self.evidence.opinions.drop_nulls("aspect")

    @property
    def aspects(self) -> pl.DataFrame:
        """Aspects ranked by complaints."""
        return self.findings.aspects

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

    def save(self, folder: PathLike) -> None:
        """Write every output. None of them replaces an earlier one until all are complete."""
        home = Path(folder).expanduser()
        paths = plan_outputs(home, self._inputs, self._reused)
        if not self.aspect_model:
            del paths["aspects.toml"]
        with ExitStack() as stack:
            # The summary is entered first, and so appears last.
            drafts = {name: stack.enter_context(replacing(path)) for name, path in paths.items()}
            write_table(self.reviews, drafts["reviews.csv"])
            write_table(self.opinions, drafts["aspects.csv"])
            write_table(self.to_check, drafts["to-check.csv"])
            write_workbook(self.evidence, self.findings, drafts["reviews.xlsx"])
            drafts["report.html"].write_text(self.page, encoding="utf-8")
            if self.aspect_model:
                self.aspect_model.write_file(drafts["aspects.toml"])
                seal(drafts["aspects.toml"])
            self.model.save(drafts["model"])
            drafts[SUMMARY].write_text(json.dumps(self.summary, indent=2), encoding="utf-8")
        self.folder, self.paths = home, paths

    def __repr__(self) -> str:
        shares = ", ".join(f"{share:.0%} {name}" for name, share in self.summary["shares"].items())
        return f"<Analysis of {self.evidence.reviews.height:,} records: {shares}>"

    def _repr_html_(self) -> str:
        page = html.escape(self.page)
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
