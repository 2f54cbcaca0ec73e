"""The corrections that a person meant by editing cells of aspects.csv."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.insights.corrections.correction import (
    ADD,
    KINDS,
    MAX_EXAMPLES,
    MOVE,
    REMOVE,
    RENAME,
    TONE,
    Correction,
)
from crosstone.insights.corrections.quotes import plain
from crosstone.insights.opinions import COMPLAINT, MENTION, PRAISE
from crosstone.reviews import Overrides
from crosstone.reviews.cells import as_text, unguarded
from crosstone.reviews.formats import open_tables
from crosstone.reviews.opening import naming

_LOG = logging.getLogger(__name__)
_KEY, _CELLS = ["record", "plain", "target", "aspect"], ["sentiment", "kind", "theme"]
_COLUMNS = ["record", "quote", "target", "aspect", *_CELLS]
_KINDS = {"negative": COMPLAINT, "positive": PRAISE, "neutral": MENTION}


class _Edit(NamedTuple):
    record: int
    quote: str
    question: str | None
    old_kind: str
    old_theme: str | None
    kind: str
    theme: str | None
    is_of_tone: bool

    @property
    def asks(self) -> set[tuple[str, str, str | None]]:
        """The action, quote and `to` of each correction that it takes."""
        needs = {
            (TONE, self.kind): self.is_of_tone,
            (MOVE, self.theme): self.theme != self.old_theme,
        }
        return {(action, self.quote, to) for (action, to), is_needed in needs.items() if is_needed}


def read_edits(
    path: Path, versions: Iterable[pl.DataFrame], made: Iterable[Correction]
) -> list[Correction]:
    """What its edited cells ask for.

    Parameters
    ----------
    path : Path
        An aspects.csv, in any format that the reader opens.
    versions : iterable of polars.DataFrame
        The opinions before each correction so far, and last as they are now. The file may have
        been written at any of those times, so a row that any of them has was not edited.
    made : iterable of Correction
        Those corrections, some of which may have come from this very file.
    """
    with naming(path):
        edited, written, now = _keyed(_read(path)), [], pl.DataFrame()
        for version in versions:
            now = _keyed(version)
            written.append(now.join(edited, _KEY, "semi", nulls_equal=True))
            edited = edited.join(
                now, _KEY + _CELLS, "anti", nulls_equal=True, maintain_order="left"
            )
        known = pl.concat(written[::-1]).join(edited, _KEY, "semi", nulls_equal=True)
        _check_strays(edited.join(known, _KEY, "anti", nulls_equal=True), now)
        pairs = edited.join(
            known, _KEY, nulls_equal=True, suffix="_was", maintain_order="left_right"
        )
        alike = pl.sum_horizontal(pl.col(name).eq_missing(pl.col(f"{name}_was")) for name in _CELLS)
        # Each edited row beside every form that it has had: the likest first, and then the latest.
        rows = pairs.sort("row", -alike.cast(pl.Int8), maintain_order=True).partition_by("row")
        readings = [list(map(_edit, row.to_dicts())) for row in rows]
    done = {(each.action, each.quote, each.to) for each in made}
    edits = [each[0] for each in readings if not any(edit.asks <= done for edit in each)]
    if not edits:
        _LOG.warning("%s has no edit that the analysis lacks. To take one back, undo it.", path)
    return list(dict.fromkeys(_corrections(edits, now)))


def _read(path: Path) -> pl.DataFrame:
    for table in open_tables(path, Overrides(), streaming=False):
        rows = pl.concat([pl.DataFrame(), *table.blocks], how="diagonal")
        found = {name.strip().lower(): name for name in rows.columns}
        if found.keys() >= set(_COLUMNS):
            cells = pl.DataFrame({name: unguarded(as_text(rows[found[name]])) for name in _COLUMNS})
            return cells.with_columns(
                pl.col("record").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False),
                pl.col("sentiment", "kind").str.to_lowercase(),
            ).with_row_index("row", 2)
    raise CrosstoneError(
        "corrections come as corrections.json, or as an aspects.csv that still has the columns "
        f"{', '.join(_COLUMNS)}."
    )


def _keyed(rows: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet may change a cell's punctuation when it saves."""
    return rows.with_columns(plain=plain(rows["quote"]), target=plain(rows["target"].fill_null("")))


def _check_strays(strays: pl.DataFrame, now: pl.DataFrame) -> None:
    """Rows that the analysis never had."""
    if len(moved := strays.join(now, _KEY[:-1], "semi")):
        raise CrosstoneError(
            f"row {moved['row'].min()!r} has a changed `aspect`. Only theme, kind and sentiment "
            "can be corrected: an opinion takes the aspect of its theme."
        )
    if 2 * len(strays) > len(now):
        raise CrosstoneError("its quotes are not those of the analysis in its folder.")
    if len(strays):
        _LOG.warning(
            "%d rows, from row %s, have a quote that the analysis lacks, and are left out.",
            len(strays),
            strays["row"].min(),
        )


def _edit(cells: dict[str, str]) -> _Edit:
    for name, allowed in (("kind", KINDS), ("sentiment", _KINDS)):
        if cells[name] not in allowed:
            raise CrosstoneError(
                f"row {cells['row']} has the {name} {cells[name] or ''!r}. "
                f"Write {', '.join(allowed)}."
            )
    kind, is_of_tone = cells["kind"], cells["kind"] != cells["kind_was"]
    if not is_of_tone and cells["sentiment"] != cells["sentiment_was"]:
        kind, is_of_tone = _KINDS[cells["sentiment"]], True
    was = cells["quote_was"], cells["question"], cells["kind_was"], cells["theme_was"]
    return _Edit(int(cells["record"]), *was, kind, cells["theme"], is_of_tone)


def _corrections(edits: list[_Edit], now: pl.DataFrame) -> Iterator[Correction]:
    """A theme whose rows were all changed alike is renamed or removed, and a new name is added."""
    moves, names = defaultdict(list), set(now["theme"].drop_nulls().str.to_lowercase())
    for edit in edits:
        if edit.is_of_tone:
            yield Correction(
                TONE,
                edit.old_theme,
                edit.kind,
                edit.old_kind,
                edit.question,
                edit.quote,
                edit.record,
            )
        if edit.theme != edit.old_theme:
            old = None if edit.is_of_tone else edit.old_theme
            moves[old, edit.theme, edit.kind, edit.question].append(edit)
    for (old, new, kind, question), moved in moves.items():
        inside = now.filter(pl.col("question").eq_missing(question), theme=old or "", kind=kind)
        if old and {(e.record, e.quote) for e in moved} >= set(inside["record", "quote"].rows()):
            yield Correction(RENAME if new else REMOVE, old, new, kind, question)
        else:
            if new and new.lower() not in names:
                examples = list(dict.fromkeys(each.quote for each in moved))[:MAX_EXAMPLES]
                of_kind = COMPLAINT if kind == MENTION else kind
                yield Correction(ADD, new, kind=of_kind, question=question, examples=examples)
            for each in moved:
                yield Correction(MOVE, old, new, kind, question, each.quote, each.record)
        names.add((new or "").lower())
