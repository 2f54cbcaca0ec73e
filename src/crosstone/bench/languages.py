"""Reviews in other languages, with default options and the English starter set alone."""

from statistics import fmean

from crosstone.bench.harness import Bench, Table
from crosstone.bench.targets import as_bare_file

_PRODUCTS = ("books", "dvd", "music")
_WEBIS_ROWS = 200


def run(bench: Bench) -> list[Table]:
    webis = []
    for language in ("de", "fr", "ja"):
        names = (f"webis/{language}_{product}" for product in _PRODUCTS)
        scores = [as_bare_file(bench, name, rows=_WEBIS_ROWS)["accuracy"] for name in names]
        webis.append([language, *scores, fmean(scores)])
    languages = ("en", "de", "es", "fr", "th", "zh")
    hotels = [as_bare_file(bench, f"mabsa/hotel_{code}")["macro_f1"] for code in languages]
    return [
        Table("Accuracy on webis", ["Language", *_PRODUCTS, "Mean"], webis),
        Table("Macro-F1 on mabsa hotels", languages, [hotels]),
    ]
