"""Reading a source of labelled reviews: another domain's, or rows that the user has checked."""

import polars as pl

from crosstone.errors import CrosstoneError
from crosstone.reviews.cells import as_text
from crosstone.reviews.columns import Column, listed
from crosstone.reviews.columns.roles import Roles, find_label, find_rating, rating_header
from crosstone.reviews.labels import SENTIMENT_LABELS, canonical_labels, own_labels
from crosstone.reviews.opening import naming, open_source
from crosstone.reviews.ratings import parse_ratings
from crosstone.reviews.reading import Labelled, Overrides, ReviewSource

_IS_IMPLICIT = {
    **dict.fromkeys(("implicit", "true", "yes", "1"), True),
    **dict.fromkeys(("explicit", "false", "no", "0"), False),
}


def read_labelled(source: ReviewSource, overrides: Overrides | None = None) -> Labelled:
    """Read the rows that have a text and a label. Without a label column, ratings are labels.

    Parameters
    ----------
    source : path, pandas or polars frame, or list of dicts
        The labelled reviews.
    overrides : Overrides, optional
        Choices that replace the reader's own.

    Returns
    -------
    Labelled
        Their texts and labels.
    """
    overrides = overrides or Overrides()
    with naming(source):
        opened = open_source(source, overrides, labelled=True)
        whole = opened.reviews(pl.concat(opened.blocks(), rechunk=False))
        columns = opened.columns(whole.records)
        roles = Roles(columns, opened.text, overrides)
        wants_stars = overrides.label is None and str(overrides.rating).lower() != "none"
        label = None if wants_stars else roles.take("label", find_label)
        if label:
            labels = pl.Series(canonical_labels(as_text(label.values)), dtype=pl.String)
        elif not opened.is_to_check and (rating := roles.take("rating", find_rating)):
            header = rating_header(rating, columns)
            labels = parse_ratings(rating.values, header, overrides.scale).stars
        elif "label" in (column.name.lower() for column in columns):
            raise CrosstoneError('its "label" column is empty. Fill it in for at least a few rows.')
        else:
            raise CrosstoneError(
                f"it has no label or rating column. Its columns are {listed(columns)}. "
                "Name one with --label or --rating."
            )
        kept = labels.is_not_null() & whole.fields["text"].is_not_null()
        if not kept.any():
            raise CrosstoneError("no row has both a text and a label. Check --text and --label.")
    aspects = _column(roles.free, kept, "aspect")
    implicit = _column(roles.free, kept, "implicit", "expression")
    names = labels.filter(kept).to_list()
    # Where crosstone predicted sentiments, an answer can only mean one.
    predicted = _column(columns, kept, "predicted") if opened.is_to_check else None
    is_settled = predicted is not None and set(predicted) <= SENTIMENT_LABELS
    written = own_labels(as_text(label.values).filter(kept)) if label and not is_settled else names
    return Labelled(
        name=opened.name,
        texts=whole.fields["text"].filter(kept).to_list(),
        labels=names,
        written=list(map(str, written)),
        aspects=aspects,
        implicit=[_IS_IMPLICIT.get(str(cell).lower()) for cell in implicit] if implicit else None,
        from_stars=label is None,
        records=whole.records.filter(kept),
    )


def _column(columns: list[Column], kept: pl.Series, *names: str) -> list[str | None] | None:
    for column in columns:
        if column.name.lower() in names and not column.is_empty:
            return as_text(column.values).filter(kept).to_list()
    return None
