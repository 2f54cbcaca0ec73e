"""The public data sets, by names such as "memd/hotel". README.md here credits their makers."""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterable

from crosstone.bench.datasets import hotels, opinions, reviews, spans
from crosstone.bench.datasets.raw import RawFiles, registry
from crosstone.bench.rows import Row
from crosstone.errors import CrosstoneError

__all__ = ["RawFiles", "download", "parse"]

_PARSERS: dict[str, Callable[[RawFiles, str], Iterable[Row]]] = {
    "amazon5": reviews.amazon5,
    "apps": reviews.apps,
    "dynasent": reviews.dynasent,
    "fdu16": reviews.fdu16,
    "hotel_reviews": hotels.hotel_reviews,
    "hotel_sentences": hotels.hotel_sentences,
    "mabsa": opinions.mabsa,
    "memd": opinions.memd,
    "oats": opinions.oats,
    "sentences": reviews.sentences,
    "spans": spans.spans,
    "tweets": reviews.tweets,
    "webis": reviews.webis,
}


def download(name: str, raw: RawFiles | None = None) -> list[Row]:
    """A set's records, with a warning unless they are those behind the documented figures."""
    records = parse(name, raw or RawFiles())
    digest = hashlib.sha256(json.dumps(records, sort_keys=True).encode()).hexdigest()
    if not digest.startswith(registry()["sets"][name]):
        warnings.warn(
            f"The {len(records):,} records of {name} are not exactly those that the documented "
            "figures were measured on, so results may differ.",
            stacklevel=2,
        )
    return records


def parse(name: str, raw: RawFiles) -> list[Row]:
    if name not in registry()["sets"]:
        known = ", ".join(registry()["sets"])
        raise CrosstoneError(f"There is no data set {name!r}. Choose one of {known}.")
    family, domain = name.split("/")
    return [record for record in _PARSERS[family](raw, domain) if record["text"]]
