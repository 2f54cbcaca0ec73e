"""Which of the user's aspects, if any, names the very thing that is reviewed."""

from collections.abc import Sequence

import polars as pl

from crosstone.arrays import unit_length
from crosstone.encoders.fixed_texts import encode_fixed
from crosstone.insights.aspects.lexicon import name_key
from crosstone.insights.aspects.sample import Encoded
from crosstone.insights.themes.subject import WHOLES, things_reviewed

_ANY_GOODS = ("product", "item")
# Reviewers seldom call the thing by these names, and analysts often do.
TRADES = sorted((WHOLES | {"clothing", "bank", "snack"}).difference(_ANY_GOODS))
_SOLD_AS = {"snack": "food"}
# The least cosine between a trade's name and the mean of a file's clauses.
_NEAR = 0.15


def name_of_whole(names: Sequence[str], statements: pl.DataFrame, english: Encoded) -> int | None:
    """The position of such a name. "Restaurant" is one for restaurants, and not for hotels."""
    keys = list(map(name_key, names))
    if len(keys) < 2:
        return None
    things = [*things_reviewed(statements), *_trade(english), *_ANY_GOODS]
    return next((keys.index(key) for key in map(name_key, things) if key in keys), None)


def _trade(english: Encoded) -> list[str]:
    trades = encode_fixed(english.encoder, TRADES)
    cosines = unit_length(trades - trades.mean(axis=0)) @ unit_length(english.vectors.sum(axis=0))
    trade = TRADES[cosines.argmax()]
    return [_SOLD_AS.get(trade, trade)] if cosines.max() >= _NEAR else []
