"""Aspects against human annotations: given by name, paired with polarity, and discovered."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, f1_score

from crosstone.arrays import Bools, Floats, Ints, unit_length
from crosstone.bench.harness import Bench, Table
from crosstone.bench.rows import Row, distinct_sample
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.insights.aspects import fit_aspects, review_columns
from crosstone.methods.asm import fit_topics
from crosstone.model.adapter import SentimentAdapter
from crosstone.reviews import clean_texts

_FOUR = ("staff", "cleanliness", "value", "location")
_PLATFORMS = [
    f"hotel_sentences/{name}"
    for name in ("tripadvisor", "airbnb", "mixed_sites", "tripadvisor_semeval15")
]
_POOLED = "all four together"
_TRANSLATED = ("mabsa/hotel_de", "mabsa/hotel_es", "mabsa/hotel_zh")
_DOMAINS = (
    *(f"memd/{name}" for name in ("books", "clothing", "hotel", "laptop", "restaurant")),
    *(f"oats/{name}" for name in ("coursera", "food", "hotel")),
)
_DISCOVERED_IN = ("memd/laptop", "memd/restaurant", "oats/coursera", "oats/hotel")
_PAPER_CATEGORY = (
    r"^(service#general|location#general|staff|location|value_for_money)$|cleanliness|#prices"
)


def run(bench: Bench) -> list[Table]:
    def rows(measure: Callable[[Bench, str], list[float]], names: Sequence[str]) -> list[list[Any]]:
        return [
            [name, *bench.cell(f"aspects {measure.__name__} {name}", partial(measure, bench, name))]
            for name in names[: 1 if bench.quick else None]
        ]

    return [
        Table(
            "Given only the names staff, cleanliness, value and location",
            [
                "Sentences",
                "On one of the four",
                "Macro-F1",
                "Likeliest only",
                "Nearest name",
                "Others given one, %",
            ],
            rows(_four_names, [*_PLATFORMS, _POOLED, *_TRANSLATED]),
            "Macro-F1 counts every aspect found in a sentence. Nearest name is by e5 vector.",
        ),
        Table(
            "F1 over (aspect, polarity) pairs, given each domain's category names",
            [
                "Domain",
                "All",
                "Mixed",
                "Mixed, one label a sentence",
                "`mixed` precision",
                "`mixed` recall",
            ],
            _with_mean(rows(_pairs, _DOMAINS)),
            "The baseline gives the same aspects the default recipe's label for the sentence.",
        ),
        Table(
            "Discovery: adjusted mutual information with the annotated category, times 100",
            ["Domain", "Aspects", "crosstone", "k-means on vectors", "ASM's topic model"],
            _with_mean(rows(_discovery, _DISCOVERED_IN)),
            "Sentences with one category. All three methods get the same number of groups.",
        ),
    ]


def _four_names(bench: Bench, name: str) -> list[float]:
    rows = [row for part in _parts(name) for row in _hotel_rows(bench, part)]
    confidence = np.concatenate(
        [bench.cell(f"aspects found {p}", partial(_confidences, bench, p)) for p in _parts(name)]
    )
    fields, found = _fields(rows), confidence > 0

    gold = np.array([[row["paper_aspect"] == aspect for aspect in _FOUR] for row in rows])
    categories = pl.Series(
        [[o["category"] for o in r["opinions"]] for r in rows], dtype=pl.List(pl.String)
    )
    is_other = ~categories.list.eval(pl.element().str.contains(_PAPER_CATEGORY)).list.any()
    encoder = FrozenEncoder()
    on_one = np.flatnonzero(gold.any(axis=1))
    likeness = encoder.encode(fields["text"].gather(on_one).to_list()) @ encoder.encode(_FOUR).T
    guesses = found[on_one], (found & _is_top(confidence))[on_one], _is_top(likeness)
    return [
        len(on_one),
        *(_macro_f1(guess, gold[on_one]) for guess in guesses),
        100 * found[is_other.to_numpy()].any(axis=1).mean(),
    ]


def _parts(name: str) -> Sequence[str]:
    return _PLATFORMS if name == _POOLED else [name]


def _hotel_rows(bench: Bench, name: str) -> list[Row]:
    size = 200 if bench.quick else 800 if name in _TRANSLATED else None
    return distinct_sample(bench.load(name), size)


def _confidences(bench: Bench, name: str) -> Floats:
    """For each sentence and each of the four, the confidence of its surest opinion, or 0."""
    fields = _fields(_hotel_rows(bench, name))
    opinions = fit_aspects(fields, _FOUR).opinions(fields).filter(pl.col("aspect").is_in(_FOUR))
    confidence = np.zeros((len(fields), len(_FOUR)))
    for record, aspect, sureness in opinions.sort("confidence")[
        "record", "aspect", "confidence"
    ].rows():
        confidence[record - 1, _FOUR.index(aspect)] = sureness
    return confidence


def _pairs(bench: Bench, name: str) -> list[float]:
    everything = distinct_sample(bench.load(name))
    names = sorted(
        {opinion["aspect"] for row in everything for opinion in row["opinions"]} - {None}
    )
    size = 200 if bench.quick else 1_000
    # Mixed sentences are scarce, so those beyond the sample join it for their own columns.
    rows = everything[:size] + [
        row for row in everything[size : 10 * size] if row["label"] == "mixed"
    ]
    fields = _fields(rows)
    model = fit_aspects(fields, names)
    opinions = model.opinions(fields)
    found = set(
        opinions.filter(pl.col("aspect").is_in(names))["record", "aspect", "sentiment"].rows()
    )
    gold = {
        (record, opinion["aspect"], opinion["label"])
        for record, row in enumerate(rows, 1)
        for opinion in row["opinions"]
        if opinion["aspect"]
    }
    labels = SentimentAdapter().fit(target=fields["text"]).predict(fields["text"])
    flattened = {(record, aspect, labels[record - 1]) for record, aspect, _ in found}
    is_mixed = np.array([row["label"] == "mixed" for row in rows])
    called_mixed = review_columns(opinions, len(rows))["mixed"].to_numpy()
    return [
        _pair_f1(found, gold, np.arange(len(rows)) < size),
        _pair_f1(found, gold, is_mixed),
        _pair_f1(flattened, gold, is_mixed),
        100 * (called_mixed & is_mixed)[:size].sum() / max(1, called_mixed[:size].sum()),
        100 * called_mixed[is_mixed].mean(),
    ]


def _discovery(bench: Bench, name: str) -> list[float]:
    rows = distinct_sample(bench.load(name), 300 if bench.quick else 2_000)
    fields = _fields(rows)
    model = fit_aspects(fields)
    likeliest = model.opinions(fields).drop_nulls("aspect").sort("confidence")["record", "aspect"]
    ours = dict(likeliest.rows())
    count = len(model.names) + 1
    texts = fields["text"].to_list()
    vectors = FrozenEncoder().encode(texts)
    centred = unit_length(vectors - vectors.mean(axis=0))
    topics = fit_topics({name: texts}, shared=count, specific=0)
    groupings: list[Ints] = [
        np.array([ours.get(record, "") for record in range(1, len(rows) + 1)]),
        KMeans(count, n_init=3, random_state=0).fit_predict(centred),
        topics.proportions(texts).argmax(axis=1),
    ]
    gold = np.array([row["aspect"] or "" for row in rows])
    scores = (adjusted_mutual_info_score(gold[gold != ""], g[gold != ""]) for g in groupings)
    return [len(model.names), *(100 * score for score in scores)]


def _fields(rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame({"text": clean_texts(row["text"] for row in rows)})


def _is_top(scores: Floats) -> Bools:
    return np.asarray(scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1]))


def _macro_f1(found: Bools, gold: Bools) -> float:
    return 100 * float(f1_score(gold, found, average="macro", zero_division=np.nan))


def _pair_f1(found: set[Any], gold: set[Any], counted: Bools) -> float:
    found, gold = ({pair for pair in pairs if counted[pair[0] - 1]} for pairs in (found, gold))
    return 200 * len(found & gold) / max(1, len(found) + len(gold))


def _with_mean(rows: list[list[Any]]) -> list[list[Any]]:
    columns = list(zip(*rows, strict=True))[1:]
    means = [None if isinstance(values[0], int) else float(np.mean(values)) for values in columns]
    return [*rows, ["Mean", *means]]
