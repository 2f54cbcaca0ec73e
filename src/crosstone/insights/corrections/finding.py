"""Which theme and which opinions a correction means, in this file or in a later one."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.errors import CrosstoneError
from crosstone.insights.corrections.correction import Correction
from crosstone.insights.corrections.ledger import Ledger, Theme

EXAMPLES = 5
NO_QUOTE = "no opinion has these words, or words like them"
NO_REVIEW = "there is no such review"
NONE_NEAR = "no opinion in this file is near it"
# The cosine between a theme's examples and the centre of the same theme under another name.
_SAME_THEME = 0.75


class UnmatchedError(CrosstoneError):
    """The correction matches nothing, for the reason given."""


def named(ledger: Ledger, name: str, kind: str | None, question: str | None) -> list[Theme]:
    """The themes of that name, in any letter case, one for each kind."""
    table = ledger.themes.drop_nulls("theme").filter(ledger.open_to(question))
    found = [
        Theme(theme, its_kind, question)
        for theme, its_kind in table.select("theme", "kind").unique(maintain_order=True).rows()
        if theme.casefold() == name.casefold() and kind in (None, its_kind)
    ]
    return [theme for theme in found if theme.name == name] or found


def themes_meant(
    ledger: Ledger, wanted: Correction, examples: Sequence[str], name: str, taken: Collection[str]
) -> list[Theme]:
    """By name, or else those like the examples, nearest first. `taken` names are other themes'."""
    found = named(ledger, name, wanted.kind, wanted.question)
    if len(kinds := sorted({theme.kind for theme in found})) > 1:
        raise UnmatchedError(f'"{name}" is a theme of {" and of ".join(kinds)}: give its kind')
    if found or not examples:
        return found
    cosines = ledger.centres @ unit_length(vectors_of(ledger, examples).sum(axis=0))
    table = ledger.themes.with_columns(cosine=cosines).filter(
        pl.col("cosine") >= _SAME_THEME,
        ~pl.col("theme").is_in(list(taken)),
        pl.col("kind") == (wanted.kind or pl.col("kind")),
        ledger.open_to(wanted.question),
    )
    rows = table.sort("cosine", descending=True).select("theme", "kind").rows()
    return [
        Theme(n, kind, wanted.question) for n, kind in dict.fromkeys(rows) if kind == rows[0][1]
    ]


def vectors_of(ledger: Ledger, quotes: Sequence[str]) -> Floats:
    """A quote that the file has is placed with the context of its review."""
    found = [ledger.saying(quote)[:1] for quote in quotes]
    absent = [quote for quote, rows in zip(quotes, found, strict=True) if not len(rows)]
    present = ledger.space.of_opinions(np.concatenate(found))
    return np.vstack([present, ledger.space.of_texts(absent)])


def typical_quotes(ledger: Ledger, theme: Theme) -> pl.DataFrame:
    """The `record` and `quote` of a few opinions from near the theme's centre."""
    inside = ledger.quoted(ledger.where(ledger.inside(theme))).sort(
        -pl.col("typicality"), "opinion"
    )
    distinct = inside.unique("plain", keep="first", maintain_order=True)
    return distinct.head(EXAMPLES).select("record", "quote")


def opinions_meant(ledger: Ledger, wanted: Correction, in_part: bool = False) -> Ints:
    """Those with the correction's quote. Its record and theme narrow them only where they fit."""
    fitting = [ledger.under(wanted.question), pl.col("kind") == (wanted.kind or pl.col("kind"))]
    if in_part and wanted.record:
        fitting.append(pl.col("record") == wanted.record)
    found = ledger.opinions[ledger.saying(wanted.quote or "", *fitting, in_part=in_part)]
    theme = pl.col("theme").cast(pl.String).str.to_lowercase()
    of_theme = found.filter(theme == (wanted.theme or "").lower())
    return (of_theme if len(of_theme) else found)["opinion"].to_numpy()
