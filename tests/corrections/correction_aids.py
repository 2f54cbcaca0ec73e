"""Themes are looked up by a quote of the example, since their names are discovered."""

import polars as pl

DIRT, WIFI, BED = (
    "The bathroom could have been cleaner.",
    "Wifi was slow upstairs.",
    "The bed was uncomfortable as well.",
)


def theme_of(analysis, quote):
    return next(iter(analysis.opinions.filter(quote=quote)["theme"].drop_nulls()), None)


def inside(analysis, theme, kind="complaint"):
    return analysis.opinions.filter(theme=theme, kind=kind)


def records(analysis, theme):
    return set(inside(analysis, theme)["record"])


def counts(analysis):
    return analysis.summary["corrections"]["applied"], analysis.summary["corrections"]["unmatched"]


def complaints(analysis):
    return analysis.opinions.filter(pl.col("kind") == "complaint").n_unique(["record", "quote"])
