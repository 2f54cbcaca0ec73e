"""Sets that mark where each opinion's target and words lie, as character offsets."""

from ast import literal_eval
from collections.abc import Iterator
from xml.etree import ElementTree

from crosstone.bench.datasets.opinions import SPLITS, memd_sentences, overall_label, polarity_label
from crosstone.bench.datasets.raw import RawFiles
from crosstone.bench.rows import Row


def spans(raw: RawFiles, name: str) -> Iterator[Row]:
    source, _, domain = name.partition("_")
    return {"dmaste": _dmaste(raw, domain), "mams": _mams(raw), "memd": _memd(raw, domain)}[source]


def _dmaste(raw: RawFiles, domain: str) -> Iterator[Row]:
    """A line is `text####opinions####subdomain`. Words are `[only]` or `[first, last]`."""
    for split in SPLITS:
        for line in raw.lines("NJUNLP/DMASTE", f"dataset/{domain}/{split}.txt"):
            text, listed, *_ = line.split("####")
            marked = [
                _opinion(
                    _offsets(text, target[0], target[-1] + 1),
                    _offsets(text, words[0], words[-1] + 1),
                    polarity,
                )
                for target, words, polarity in literal_eval(listed)
            ]
            yield _record(text, split, marked)


def _mams(raw: RawFiles) -> Iterator[Row]:
    for split in ("train", "val"):
        document = raw.read("siat-nlp/MAMS-for-ABSA", f"data/MAMS-ATSA/raw/{split}.xml")
        for sentence in ElementTree.fromstring(document).iter("sentence"):
            terms = [term.attrib for term in sentence.iter("aspectTerm")]
            marked = [
                _opinion([int(term["from"]), int(term["to"])], None, term["polarity"])
                for term in terms
            ]
            yield _record(sentence.findtext("text", ""), split, marked)


def _memd(raw: RawFiles, domain: str) -> Iterator[Row]:
    for split, published, quadruples in memd_sentences(raw, domain):
        text = " ".join(published.split())
        marked = [
            _opinion(
                _offsets(text, quad["aspect"]["from"], quad["aspect"]["to"]),
                _offsets(text, quad["opinion"]["from"], quad["opinion"]["to"]),
                quad["sentiment"],
            )
            for quad in quadruples
        ]
        yield _record(text, split, marked)


def _offsets(text: str, start: int, stop: int) -> list[int] | None:
    """The characters of the words from `start` up to `stop`. A `start` of -1 means implicit."""
    if start == -1:
        return None
    words = text.split(" ")
    return [sum(len(word) + 1 for word in words[:start]), len(" ".join(words[:stop]))]


def _opinion(target: list[int] | None, words: list[int] | None, polarity: str) -> Row:
    return {"target": target, "opinion": words, "label": polarity_label(polarity)}


def _record(text: str, split: str, marked: list[Row]) -> Row:
    label = overall_label(opinion["label"] for opinion in marked)
    return {"text": text, "label": label, "split": split, "spans": marked}
