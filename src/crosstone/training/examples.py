"""The texts that the encoder learns from, with whatever each source says of their opinions."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeAlias

from crosstone.model.starter_set import starter_set

Row: TypeAlias = dict[str, Any]
#: Characters from the first up to the second.
Span: TypeAlias = tuple[int, int]

REQUEST = "request"
#: The sources that mark every opinion with its clause.
FULLY_MARKED = ("corpus", "joined")
#: The domains of fdu16 that share no review with amazon5 and are not on the board.
REVIEW_DOMAINS = (
    *("apparel", "baby", "camera_photo", "health_personal_care", "imdb"),
    *("magazines", "music", "software", "sports_outdoors", "toys_games"),
)
_LABELS = {"neg": "negative", "neu": "neutral", "pos": "positive"}
_MARKS = {"-": "negative", "=": "neutral", "+": "positive", "!": REQUEST}
_MARKUP = re.compile(r"(\{[-=+!] |[][<>}])")
# An opinion that needs this many words to show is taken to be implied.
_IMPLIED_WORDS = 5


@dataclass(frozen=True)
class Opinion:
    """`label` is a sentiment or REQUEST, and `words` carry it. Public sets mark no `clause`."""

    label: str
    targets: tuple[Span, ...]
    words: tuple[Span, ...]
    clause: Span | None = None

    def moved(self, chars: int) -> "Opinion":
        def move(span: Span) -> Span:
            return span[0] + chars, span[1] + chars

        targets, words = (tuple(map(move, spans)) for spans in (self.targets, self.words))
        return Opinion(self.label, targets, words, self.clause and move(self.clause))


@dataclass(frozen=True)
class Example:
    """`label` is a sentiment, "mixed" or None. `opinions` is None where nobody marked them."""

    source: str
    text: str
    label: str | None
    opinions: tuple[Opinion, ...] | None = None
    implicit: bool = False


def all_examples(load: Callable[[str], list[Row]]) -> Iterator[Example]:
    """Everything that shipped weights may learn from. `load` gives a public set's records."""
    for trade in trades():
        yield from trade
        yield from _joined(trade)
    for text, label in zip(starter_set().texts, starter_set().labels, strict=True):
        yield Example("starter", text, label)
    for row in (*load("dynasent/round1"), *load("dynasent/round2")):
        if row["split"] == "train":
            yield Example("dynasent", row["text"], row["label"], implicit=row["label"] != "neutral")
    # Every sentence of MAMS has targets that disagree, so its overall label says little.
    yield from (
        Example("mams", row["text"], None, marked_opinions(row)) for row in load("spans/mams")
    )
    for domain in ("beauty", "electronics", "fashion", "home"):
        for row in load(f"spans/dmaste_{domain}"):
            yield Example("dmaste", row["text"], row["label"], marked_opinions(row))
    for domain in REVIEW_DOMAINS:
        yield from (Example("fdu16", row["text"], row["label"]) for row in load(f"fdu16/{domain}"))


def trades() -> Iterator[list[Example]]:
    """The model-written, model-labelled texts. corpus/README.md describes their markup."""
    for path in sorted((files("crosstone.training") / "corpus").iterdir(), key=str):
        if path.name.endswith(".tsv"):
            yield list(map(parse_markup, path.read_text(encoding="utf-8").splitlines()))


def _joined(trade: Sequence[Example]) -> Iterator[Example]:
    """Texts of one trade run together, since real reviews are longer and change their mind more."""
    draw = random.Random(0)
    order = draw.sample(trade, len(trade))
    while parts := [order.pop() for _ in range(min(draw.randint(2, 5), len(order)))]:
        text, opinions = "", []
        for part in parts:
            text += "" if not text else " " if text[-1] in ".!?" else draw.choice([". ", ". ", " "])
            opinions += [opinion.moved(len(text)) for opinion in part.opinions or ()]
            text += part.text
        sides = {part.label for part in parts} - {"neutral"}
        label = "mixed" if len(sides) > 1 else next(iter(sides), "neutral")
        yield Example("joined", text, label, tuple(opinions))


def parse_markup(line: str) -> Example:
    label, _, marked = line.partition("\t")
    text, opinions = "", []
    mark, clause_start, start = "", 0, 0
    spans: dict[str, list[Span]] = {}
    for piece in _MARKUP.split(marked):
        if piece.startswith("{"):
            mark, clause_start, spans = piece[1], len(text), {"]": [], ">": []}
        elif piece in ("[", "<"):
            start = len(text)
        elif piece in ("]", ">"):
            spans[piece].append((start, len(text)))
        elif piece == "}":
            clause = clause_start, len(text)
            opinions.append(Opinion(_MARKS[mark], tuple(spans["]"]), tuple(spans[">"]), clause))
        else:
            text += piece
    lengths = [len(text[a:b].split()) for opinion in opinions for a, b in opinion.words]
    implicit = min(lengths, default=0) >= _IMPLIED_WORDS
    return Example("corpus", text, _LABELS[label], tuple(opinions), implicit)


def marked_opinions(row: Row) -> tuple[Opinion, ...]:
    def spans(span: list[int] | None) -> tuple[Span, ...]:
        return ((span[0], span[1]),) if span else ()

    return tuple(Opinion(s["label"], spans(s["target"]), spans(s["opinion"])) for s in row["spans"])
