"""What SymAsym's terms are worth in training the encoder, on domains that it never saw."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

import numpy as np
import torch

from crosstone.arrays import Floats
from crosstone.bench.harness import Bench, Table
from crosstone.bench.rows import Row, distinct_sample
from crosstone.bench.targets import AIRLINES, column, sample
from crosstone.encoders import tags
from crosstone.insights.metrics import measure
from crosstone.reviews import SENTIMENTS
from crosstone.training.examples import Example, all_examples, marked_opinions
from crosstone.training.labelling import tokenised
from crosstone.training.loop import Schedule, train
from crosstone.training.network import Network
from crosstone.training.objective import Weights

VARIANTS = {
    "None of them": Weights(alignment=0, contrast=0, implicit=1),
    "Contrast": Weights(alignment=0, contrast=0.1, implicit=1),
    "Implicit weighting": Weights(alignment=0, contrast=0, implicit=2),
    "Alignment": Weights(alignment=0.5, contrast=0, implicit=1),
}
_SHARE, _QUICK_SHARE = 0.16, 0.002
_POLAR = (
    *("memd/books", "memd/hotel", "oats/food", "sentences/imdb", "sentences/amazon"),
    *("sentences/yelp", "hotel_reviews/hotels_com", "amazon5/dvd"),
)
_SPANS = ("spans/memd_books", "spans/memd_hotel")


def run(bench: Bench) -> list[Table]:
    def trial(weights: Weights) -> dict[str, float]:
        schedule = Schedule(share=_QUICK_SHARE if bench.quick else _SHARE, weights=weights)
        checkpoint = bench.out / "unfinished-encoder.pt"
        figures = held_out(bench, train(list(all_examples(bench.load)), schedule, checkpoint))
        checkpoint.unlink()
        return figures

    results = {n: bench.cell(f"encoder {n}", partial(trial, w)) for n, w in VARIANTS.items()}
    rows = [[name, *figures.values()] for name, figures in results.items()]
    return [Table("SymAsym's terms", ["Term", *results["None of them"]], rows)]


def held_out(bench: Bench, network: Network) -> dict[str, float]:
    """The network alone, with no teacher and no adaptation."""

    def measured(rows: Sequence[Row]) -> dict[str, float]:
        logits, _ = _logits(network, [Example("", text, None) for text in column(rows, "text")])
        probabilities = np.exp(logits - logits.max(axis=1, keepdims=True))
        return measure(probabilities, SENTIMENTS, column(rows, "label"))

    marked = [
        Example("", row["text"], None, marked_opinions(row))
        for name in _SPANS
        for row in distinct_sample([r for r in bench.load(name) if r["label"] == "mixed"], 150)
    ]
    truth = np.concatenate([tokenised(example, network.tokenizer).tags for example in marked])
    said = _logits(network, marked)[1]
    sides = truth[:, tags.POLARITY][:, ::2]
    is_judged = truth[:, tags.ROLE][:, tags.TARGET] & (sides.sum(axis=1) == 1)
    is_right = said[:, tags.POLARITY][:, ::2].argmax(axis=1) == sides.argmax(axis=1)
    tweets = (sample(bench, f"tweets/{name}", SENTIMENTS) for name in AIRLINES[:3])
    fractions = {
        "Accuracy": fmean(measured(sample(bench, name))["accuracy"] for name in _POLAR),
        "Three-class macro-F1": fmean(measured(rows)["macro_f1"] for rows in tweets),
        "Targets found": np.mean(said[is_judged, tags.ROLE].argmax(axis=1) == tags.TARGET),
        "Their polarity": is_right[is_judged].mean(),
    }
    return {name: 100 * float(value) for name, value in fractions.items()}


@torch.no_grad()
def _logits(network: Network, examples: Sequence[Example]) -> tuple[Floats, Floats]:
    texts = [tokenised(example, network.tokenizer) for example in examples]
    outputs = [network(texts[start : start + 32]) for start in range(0, len(texts), 32)]
    _, of_texts, of_tokens = (torch.cat(each).cpu().numpy() for each in zip(*outputs, strict=True))
    return of_texts, of_tokens
