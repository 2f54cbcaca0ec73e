"""reviews.xlsx: the summary, then tables to sort and filter, then the rows to check."""

from collections.abc import Iterator, Sequence

import polars as pl

from crosstone.files import PathLike
from crosstone.insights.findings import Evidence, Findings
from crosstone.insights.findings.measures import THEME
from crosstone.insights.findings.steps import FIGURES
from crosstone.report import provenance
from crosstone.report.listing import shown_reviews
from crosstone.report.phrases import capital, count, percent
from crosstone.report.privacy import harmless_columns, mask_columns
from crosstone.report.sheets import Sheets
from crosstone.report.statements import Statement, uncounted
from crosstone.report.story import Story
from crosstone.report.trust import trust
from crosstone.reviews import join_columns

# Excel allows ten times as many, but then takes minutes to write and to open.
MOST_ROWS = 100_000
_MASKED_AT_ONCE = 10_000
_MOST_EXTRA_COLUMNS = 12
_SUMMARY_WIDTHS = (36, 110)
_LEADING = 8
_CHECKING = (
    "To test and improve the results, fill in the yellow column of the To check sheet, save, and "
    "run crosstone again with --labels and this file."
)
_STYLES = {
    **dict.fromkeys(("text", "quote", "typical quote"), "long"),
    **dict.fromkeys(("confidence", "share", "low", "high", "others", "before", "after"), "percent"),
    **dict.fromkeys(("complaints", "praise", "mentions", "count", "reviews"), "count"),
    **dict.fromkeys(("rating when complaining", "mean rating"), "decimal"),
    **dict.fromkeys(("gain without it", "gain, low", "gain, high"), "gain"),
}


def write_workbook(evidence: Evidence, findings: Findings, path: PathLike) -> None:
    """Write the workbook, with the first `MOST_ROWS` of each table."""
    tables = {
        "Themes": _themes(evidence, findings),
        "Topics": _topics(findings),
        "Last time": _last_time(findings),
        "Versions": _versions(findings),
        "Groups": _groups(findings),
        "Reviews": _reviews(evidence, findings),
        "Opinions": _opinions(evidence, findings),
    }
    sheets = Sheets()
    _write_summary(sheets, Story(evidence, findings))
    for name, table in tables.items():
        if table.height:
            sheets.table(name, table.head(MOST_ROWS), _STYLES)
    if evidence.to_check.height:
        _write_to_check(sheets, evidence)
    sheets.save(path)


def _themes(evidence: Evidence, findings: Findings) -> pl.DataFrame:
    quotes = findings.theme_quotes.unique(THEME, keep="first", maintain_order=True)
    typical = mask_columns(quotes, evidence, "quote").drop("record")
    table = findings.themes.join(typical, THEME, "left", nulls_equal=True, maintain_order="left")
    first = ("theme", "aspect", "kind", "question", "reviews", "share", "low", "high")
    names = {
        "impact": "gain without it",
        "impact_low": "gain, low",
        "impact_high": "gain, high",
        "rating": "mean rating",
        "quote": "typical quote",
    }
    return _without_empty(table.select(*first, *names).rename(names))


def _topics(findings: Findings) -> pl.DataFrame:
    table = findings.aspects.drop("discovered").rename({"rating": "rating when complaining"})
    return _without_empty(table)


def _by_subject(table: pl.DataFrame, before: Sequence[str], after: Sequence[str]) -> pl.DataFrame:
    """A table of the findings, with what each row counts between these columns."""
    aspect = pl.when(pl.col("kind").is_null()).then(pl.lit("(whole review)")).otherwise("aspect")
    theme = _without_empty(table.select("theme", "kind", "question"))
    return table.select(*before, aspect.alias("aspect"), "sentiment", *theme.columns, *after)


def _last_time(findings: Findings) -> pl.DataFrame:
    if not findings.last_time:
        return pl.DataFrame()
    shares = findings.last_time.shares.rename({"direction": "change"})
    shares = shares.with_columns(_ticked(pl.col("beyond_chance")).alias("beyond chance"))
    notes = [uncounted(row) if row["before"] is None else None for row in shares.to_dicts()]
    table = _by_subject(shares, [], ["change", "beyond chance", *FIGURES])
    return table.with_columns(note=pl.Series(notes, dtype=pl.String)) if any(notes) else table


def _versions(findings: Findings) -> pl.DataFrame:
    shares = findings.version_shares
    return _without_empty(_by_subject(shares, ["group", "version"], ["count", "reviews", "share"]))


def _groups(findings: Findings) -> pl.DataFrame:
    table = findings.groups.rename({"direction": "beyond chance"})
    return _by_subject(table, ["group"], ["count", "reviews", "share", "others", "beyond chance"])


def _reviews(evidence: Evidence, findings: Findings) -> pl.DataFrame:
    # Masking makes several copies of each text.
    batches = evidence.reviews.select("record").head(MOST_ROWS).iter_slices(_MASKED_AT_ONCE)
    reviews = pl.concat(shown_reviews(batch["record"], evidence) for batch in batches)
    disagrees = pl.col("record").is_in(findings.disagreements["record"].implode())
    table = reviews.select(
        "record",
        "date",
        *_group_columns(evidence),
        "rating",
        "sentiment",
        "confidence",
        "title",
        pl.col("text").replace("", None),
        "aspects",
        "themes",
        _ticked(pl.col("mixed").cast(pl.Boolean)).alias("mixed"),
        _ticked(disagrees).alias("against its rating"),
        _ticked(pl.lit(findings.repeated.head(MOST_ROWS))).alias("repeat"),
        "language",
        "note",
    )
    table = _without_empty(table)
    extra = harmless_columns(evidence, MOST_ROWS)[:, :_MOST_EXTRA_COLUMNS]
    if extra.is_empty():
        return table
    joined = join_columns(extra, table)
    return joined.select(*joined[:, extra.width :], *joined[:, : extra.width])


def _opinions(evidence: Evidence, findings: Findings) -> pl.DataFrame:
    """Opinions beside their review's date and group, so that a pivot table needs no look-up."""
    counted = findings.tally.opinions.select("opinion").head(MOST_ROWS).to_series()
    opinions = evidence.opinions.drop("vague", "typicality").gather(counted)
    reviews = evidence.reviews.select("date", "file", "group", "place")
    context = reviews.gather(opinions["record"] - 1).select("date", *_group_columns(evidence))
    table = mask_columns(opinions, evidence, "quote", "target").hstack(context)
    return _without_empty(
        table.select("record", *context.columns, pl.exclude("record", *context.columns))
    )


def _group_columns(evidence: Evidence) -> list[pl.Expr]:
    if len(evidence.readings) > 1:
        return [pl.col("file"), pl.col("place").alias("group")]
    return [pl.col("group")]


def _ticked(condition: pl.Expr) -> pl.Expr:
    return pl.when(condition).then(pl.lit("yes"))


def _without_empty(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(column for column in table if column.count())


def _write_to_check(sheets: Sheets, evidence: Evidence) -> None:
    table = mask_columns(evidence.to_check.head(MOST_ROWS), evidence, "text")
    sheet = sheets.table("To check", table, _STYLES | {"label": "input"})
    # The choices go in cells, because a typed list can hold no comma and only 255 characters.
    choices = sheets.book.add_worksheet("Choices")
    for row, name in enumerate(evidence.classes):
        sheets.text(choices, row, 0, name)
    choices.hide()
    column = table.get_column_index("label")
    rule = {"validate": "list", "source": f"=Choices!$A$1:$A${len(evidence.classes)}"}
    sheet.data_validation(1, column, table.height, column, rule)


def _write_summary(sheets: Sheets, story: Story) -> None:
    sheet = sheets.book.add_worksheet("Summary")
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for column, width in enumerate(_SUMMARY_WIDTHS):
        sheet.set_column(column, column, width)
    sheets.text(sheet, 0, 0, story.title, "title")
    sheets.text(sheet, 1, 0, story.subtitle)
    row = 2
    for heading, lines in _summary(story):
        if not lines:
            continue
        sheets.text(sheet, row + 1, 0, heading, "heading")
        row += 2
        for label, line in lines:
            sheets.text(sheet, row, 0, label, "label")
            sheets.text(sheet, row, 1, line, "long")
            row += 1


def _summary(story: Story) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    evidence, findings = story.evidence, story.findings
    yield (
        "In short",
        [
            *((heading, str(sentence)) for heading, sentence in story.opening.items()),
            *_labelled("Corrections", [story.corrections]),
        ],
    )
    yield "Fix first", _leading(story, "complaint") + _labelled("Coverage", [story.coverage()])
    yield "What people ask for", _leading(story, "request")
    yield "What people like", _leading(story, "praise")
    yield (
        "Since last time",
        _labelled("Score", [story.score_since_last_time]) + _told(story.since_last_time),
    )
    yield "Over time", _told(story.changes)
    yield "Versions", _told(story.version_changes)
    yield "Differences", _told(story.differences)
    yield (
        "Tone" if evidence.polar else "Classes",
        [(capital(name), _share(reviews, story)) for name, reviews in story.tones.items()],
    )
    doubts = trust(evidence, findings)
    accuracy = f"{doubts.accuracy or ''} {doubts.meaning}".strip()
    yield (
        "How far to trust this",
        _labelled("Accuracy", [accuracy, *doubts.checks, *doubts.cautions]),
    )
    yield (
        "About this workbook",
        [
            *_labelled("Cut", _cuts(evidence, findings)),
            *_labelled("Left out", provenance.left_out(evidence, findings)),
            *_labelled("Figures", provenance.method(evidence, findings)),
            *_labelled("To check", [_CHECKING] if evidence.to_check.height else []),
            *(
                (reading.name, "; ".join(map(": ".join, provenance.columns_read(reading))))
                for reading in evidence.readings
            ),
        ],
    )


def _leading(story: Story, kind: str) -> list[tuple[str, str]]:
    lines = []
    themes = story.findings.themes.filter(pl.col("reviews") > 1, kind=kind).head(_LEADING)
    for row in themes.iter_rows(named=True):
        line = _share(row["reviews"], story)
        if (scale := story.scale) and kind == "complaint" and row["impact"] is not None:
            gain = f"{scale.gain(row['impact'])} {scale.unit}"
            line += f"; {gain} without it (likely {scale.interval(row)})"
        if row["question"] and len(story.questions) > 1:
            line += f"; in answer to “{row['question']}”"
        lines.append((capital(row["theme"]), line))
    return lines


def _share(reviews: int, story: Story) -> str:
    return f"{count(reviews, 'review')} ({percent(reviews / max(story.findings.counted, 1))})"


def _told(statements: list[Statement]) -> list[tuple[str, str]]:
    return [(statement.badge, str(statement.whole)) for statement in statements]


def _labelled(label: str, lines: Sequence[object]) -> list[tuple[str, str]]:
    return [("" if index else label, str(line)) for index, line in enumerate(lines) if line]


def _cuts(evidence: Evidence, findings: Findings) -> list[str]:
    wholes = [
        ("Reviews", evidence.reviews.height, "reviews.csv"),
        ("Opinions", findings.tally.opinions.height, "aspects.csv"),
    ]
    return [
        f"The {sheet} sheet holds the first {MOST_ROWS:,} of {rows:,} rows; {file} has them all."
        for sheet, rows, file in wholes
        if rows > MOST_ROWS
    ]
