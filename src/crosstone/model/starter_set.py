"""The labelled texts that ship in the package."""

import csv
from contextlib import AbstractContextManager
from functools import cache
from importlib.resources import files

from crosstone.encoders.cache import caching
from crosstone.files import cache_folder
from crosstone.model.dataset import Dataset
from crosstone.reviews import SENTIMENTS, clean_texts


@cache
def starter_set() -> Dataset:
    """Model-written, model-labelled texts. The mixed ones have no single class and are left out."""
    rows: list[dict[str, str]] = []
    for path in sorted((files("crosstone.model") / "starter").iterdir(), key=str):
        if path.name.endswith(".tsv"):
            lines = path.read_text(encoding="utf-8").splitlines()
            table = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            rows += [row for row in table if row["label"] in SENTIMENTS]
    return Dataset.of(clean_texts(r["text"] for r in rows), labels=[r["label"] for r in rows])


def caching_starter() -> AbstractContextManager[None]:
    """The starter set goes through each network once per machine. Users' text never gets here."""
    return caching(cache_folder("starter") / "outputs.sqlite")
