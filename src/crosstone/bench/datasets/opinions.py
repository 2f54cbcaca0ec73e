"""Sets of sentences whose opinions each have a category and a sentiment."""

import json
from ast import literal_eval
from collections.abc import Iterable, Iterator

from crosstone.bench.datasets.raw import RawFiles
from crosstone.bench.rows import Row

SPLITS = ("train", "dev", "test")

_LABELS = {"pos": "positive", "neg": "negative", "neu": "neutral", "con": "mixed"}
_NOT_ASPECTS = ("none", "out_of_scope", "polarity")
_RESPELLED = {
    "fans&cooling": "fans_cooling",
    "hard_disc": "hard_disk",
    "rooms_amenities": "room_amenities",
}
# The four hotel aspects of the ASM paper, by a whole category or by its second level.
_PAPER_ASPECTS = {
    "service#general": "staff",
    "staff": "staff",
    "cleanliness": "cleanliness",
    "prices": "value",
    "value_for_money": "value",
    "location#general": "location",
    "location": "location",
}
_MABSA_LANGUAGES = ("en", "de", "fr", "es", "th", "zh")


def memd(raw: RawFiles, domain: str) -> Iterator[Row]:
    for split, text, quadruples in memd_sentences(raw, domain):
        pairs = [(quad["category"], quad["sentiment"]) for quad in quadruples]
        implicit = all(quad["opinion"]["from"] == -1 for quad in quadruples)
        yield annotated(text, split, pairs, domain, implicit)


def memd_sentences(raw: RawFiles, domain: str) -> Iterator[tuple[str, str, list[Row]]]:
    """The split, text and published quadruples of each sentence that has any."""
    for split in SPLITS:
        path = f"MEMD_ABSA_Dataset/{domain.title()}/{split.title()}.json"
        for sentence in json.loads(raw.read("NUSTM/MEMD-ABSA", path)):
            if quadruples := sentence["quadruples"]:
                yield split, sentence["raw_words"], quadruples


def oats(raw: RawFiles, domain: str) -> Iterator[Row]:
    folder = {"hotel": "hotels", "food": "amazon_ff"}.get(domain, domain)
    for split in SPLITS:
        for line in raw.lines("RiTUAL-UH/OATS-ABSA", f"data/{folder}/quads/{split}.txt"):
            text, _, listed = line.rpartition("####")
            if quadruples := literal_eval(listed):
                implicit = all(quad[3] == "NULL" for quad in quadruples)
                yield annotated(text, split, [quad[1:3] for quad in quadruples], domain, implicit)


def mabsa(raw: RawFiles, name: str) -> Iterator[Row]:
    """Row n is the same sentence in every language. Only the English labels are well formed."""
    domain, language = name.split("_")
    for split in SPLITS:
        files = [
            raw.lines("swaggy66/M-ABSA", f"data/{domain}/{code}/{split}.txt")
            for code in _MABSA_LANGUAGES
        ]
        for lines in zip(*files, strict=True):
            texts = [line.rpartition("####")[0] for line in lines]
            triples = literal_eval(lines[0].rpartition("####")[2])
            if triples and all(text.strip() for text in texts):
                text = texts[_MABSA_LANGUAGES.index(language)]
                pairs = [triple[1:] for triple in triples]
                yield annotated(text, split, pairs, domain) | {"language": language}


def annotated(
    text: str,
    split: str,
    pairs: Iterable[tuple[str | None, str]],
    domain: str,
    implicit: bool | None = None,
) -> Row:
    """A sentence's record, from the category and polarity of each opinion as published."""
    distinct = dict.fromkeys((_category(name), polarity_label(word)) for name, word in pairs)
    opinions = [
        {"aspect": category and category.partition("#")[0], "category": category, "label": label}
        for category, label in distinct
    ]
    record = {
        "text": text,
        "label": overall_label(label for _, label in distinct),
        "split": split,
        "aspect": _unanimous(opinion["aspect"] for opinion in opinions),
        "opinions": opinions,
        "expression": {True: "implicit", False: "explicit", None: None}[implicit],
    }
    if domain == "hotel":
        record["paper_aspect"] = _unanimous(_paper_aspect(name or "") for name, _ in distinct)
    return record


def polarity_label(published: str) -> str:
    return _LABELS[published[:3].lower()]


def overall_label(labels: Iterable[str]) -> str:
    """A text's label, from those of its opinions."""
    polar = set(labels) - {"neutral"}
    return (_unanimous(polar) or "mixed") if polar else "neutral"


def _category(published: str | None) -> str | None:
    aspect, mark, attribute = (published or "none").lower().replace(" ", "#").partition("#")
    return None if aspect in _NOT_ASPECTS else _RESPELLED.get(aspect, aspect) + mark + attribute


def _paper_aspect(category: str) -> str | None:
    return _PAPER_ASPECTS.get(category) or _PAPER_ASPECTS.get(category.partition("#")[2])


def _unanimous(values: Iterable[str | None]) -> str | None:
    first, *others = set(values)
    return None if others else first
