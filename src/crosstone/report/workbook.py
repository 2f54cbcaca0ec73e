"""reviews.xlsx: the summary, then tables to sort and filter, then the rows to check."""

import io
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import xlsxwriter

from crosstone.files import PathLike
from crosstone.insights.findings import Evidence, Findings
from crosstone.report import provenance, statements
from crosstone.report.listing import shown_reviews
from crosstone.report.phrases import between, capital, count, group_name, percent
from crosstone.report.privacy import harmless_columns, mask_columns
from crosstone.report.sheets import Sheets
from crosstone.reviews import join_columns

# Excel allows ten times as many, but then takes minutes to write and to open.
MOST_ROWS = 100_000
_MOST_EXTRA_COLUMNS = 12
_SUMMARY_WIDTHS = (26, 110)
_CHECKING = (
    "To test and improve the results, fill in the yellow column of the To check sheet, save, and "
    "run crosstone again with --labels and this file."
)
_STYLES = {
    **dict.fromkeys(("text", "quote", "typical complaint"), "long"),
    **dict.fromkeys(("confidence", "share", "low", "high", "others"), "percent"),
    **dict.fromkeys(("complaints", "praise", "mentions", "count", "reviews"), "count"),
    "rating when complaining": "decimal",
}


def write_workbook(evidence: Evidence, findings: Findings, path: PathLike) -> None:
    """Write the workbook. Memory stays flat, because each row goes to disk as it is made."""
    tables = {
        "Topics": _topics(evidence, findings),
        "Groups": _groups(findings),
        "Reviews": _reviews(evidence, findings),
        "Opinions": _opinions(evidence, findings),
    }
    options = {"constant_memory": True, "nan_inf_to_errors": True}
    # The rows wait beside the workbook, so that they share its disk and go with its draft.
    # XlsxWriter leaves its archive open after a failed write, so that is made in memory.
    packed = io.BytesIO()
    with (
        TemporaryDirectory(dir=Path(path).parent, ignore_cleanup_errors=True) as rows,
        xlsxwriter.Workbook(packed, options | {"tmpdir": rows}) as book,
    ):
        sheets = Sheets(book)
        _write_summary(sheets, evidence, findings)
        for name, table in tables.items():
            if table.height:
                sheets.table(name, table.head(MOST_ROWS), _STYLES)
        if evidence.to_check.height:
            _write_to_check(sheets, evidence)
    Path(path).write_bytes(packed.getbuffer())


def _topics(evidence: Evidence, findings: Findings) -> pl.DataFrame:
    complaints = findings.quotes.filter(sentiment="negative").unique("aspect", keep="first")
    typical = mask_columns(complaints, evidence, "quote").select("aspect", "quote")
    table = findings.aspects.drop("discovered").join(
        typical, on="aspect", how="left", maintain_order="left"
    )
    names = {"rating": "rating when complaining", "quote": "typical complaint"}
    return _without_empty(table.rename(names))


def _groups(findings: Findings) -> pl.DataFrame:
    table = findings.groups.with_columns(pl.col("aspect").fill_null("(whole review)"))
    return table.drop("by", "wordier", "question", "kind").rename({"direction": "beyond chance"})


def _reviews(evidence: Evidence, findings: Findings) -> pl.DataFrame:
    reviews = shown_reviews(evidence.reviews["record"].head(MOST_ROWS), evidence)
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
    opinions = _counted_opinions(evidence, findings).head(MOST_ROWS)
    context = evidence.reviews.select("date", *_group_columns(evidence))
    table = mask_columns(opinions, evidence, "quote", "target").hstack(
        context[opinions["record"].cast(pl.Int64) - 1]
    )
    return _without_empty(
        table.select("record", *context.columns, pl.exclude("record", *context.columns))
    )


def _counted_opinions(evidence: Evidence, findings: Findings) -> pl.DataFrame:
    copies = findings.repeated.gather(evidence.opinions["record"].cast(pl.Int64) - 1)
    return evidence.opinions.filter(~copies)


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


def _write_summary(sheets: Sheets, evidence: Evidence, findings: Findings) -> None:
    sheet = sheets.book.add_worksheet("Summary")
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for column, width in enumerate(_SUMMARY_WIDTHS):
        sheet.set_column(column, column, width)
    sheets.text(sheet, 0, 0, statements.title(findings), "title")
    sheets.text(sheet, 1, 0, statements.subtitle(evidence, findings))
    row = 2
    for heading, lines in _summary(evidence, findings):
        if not lines:
            continue
        sheets.text(sheet, row + 1, 0, heading, "heading")
        row += 2
        for label, line in lines:
            sheets.text(sheet, row, 0, label, "label")
            sheets.text(sheet, row, 1, line, "long")
            row += 1


def _summary(evidence: Evidence, findings: Findings) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    shares, intervals = evidence.trust["shares"], evidence.trust["share_intervals"]
    yield (
        "Overall",
        [
            (
                capital(name),
                f"{percent(shares[name])} of reviews (likely {between(*intervals[name])})",
            )
            for name in evidence.classes
        ],
    )
    for heading, themes, noun in (
        ("Fix first", findings.fix_first, "complaint"),
        ("What people like", findings.liked, "compliment"),
    ):
        counts = [(capital(name), number) for name, number in themes["theme", "reviews"].rows()]
        yield (
            heading,
            [
                (name, f"{count(number, noun)} ({percent(number / findings.counted)} of reviews)")
                for name, number in counts
            ],
        )
    trust = statements.trust(evidence, findings)
    yield (
        "How far to trust this",
        _labelled(
            "Accuracy",
            [f"{trust.accuracy or ''} {trust.meaning}".strip(), *trust.checks, *trust.cautions],
        ),
    )
    changes = [
        ("Rise" if change.up else "Fall", change.whole)
        for change in statements.changes(evidence, findings)
    ]
    dated = findings.tally.reviews["date"].count()
    yield "Over time", changes or ([("No change", statements.no_change(findings))] if dated else [])
    yield (
        "Differences",
        [
            (group_name(difference.group or ""), difference.whole)
            for difference in statements.differences(evidence, findings)
        ],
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


def _labelled(label: str, lines: list[str]) -> list[tuple[str, str]]:
    return [("" if index else label, line) for index, line in enumerate(lines)]


def _cuts(evidence: Evidence, findings: Findings) -> list[str]:
    wholes = [
        ("Reviews", evidence.reviews.height, "reviews.csv"),
        ("Opinions", _counted_opinions(evidence, findings).height, "aspects.csv"),
    ]
    return [
        f"The {sheet} sheet holds the first {MOST_ROWS:,} of {rows:,} rows; {file} has them all."
        for sheet, rows, file in wholes
        if rows > MOST_ROWS
    ]
