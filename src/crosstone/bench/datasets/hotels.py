"""Hotel sentences and whole hotel reviews, by platform."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from urllib.parse import urlsplit
from xml.etree import ElementTree
from zipfile import ZipFile

from crosstone.bench.datasets.opinions import SPLITS, annotated, memd, oats
from crosstone.bench.datasets.raw import RawFiles
from crosstone.bench.datasets.reviews import star_label
from crosstone.bench.rows import Row

_BOOKING_PARTS = re.compile(r"(?:Bad:(?P<negative>.*?))?(?:Good:(?P<positive>.*))?", re.DOTALL)


def hotel_sentences(raw: RawFiles, domain: str) -> Iterator[Row]:
    records = {
        "tripadvisor": oats(raw, "hotel"),
        "airbnb": memd(raw, "hotel"),
        "mixed_sites": _opener(raw),
        "tripadvisor_semeval15": _semeval15(raw),
    }[domain]
    return (record for record in records if record["label"] in ("positive", "negative"))


def hotel_reviews(raw: RawFiles, domain: str) -> Iterator[Row]:
    packed = raw.read("nvvsairamateja/OpenAI_API", "Datafiniti_Hotel_Reviews.csv.zip")
    with ZipFile(io.BytesIO(packed)) as archive:
        table = archive.read("Datafiniti_Hotel_Reviews.csv").decode()
    seen = set()
    for review in csv.DictReader(io.StringIO(table, newline="")):
        host = urlsplit(review["reviews.sourceURLs"]).hostname or ""
        text, place = review["reviews.text"].strip(), review["name"]
        on_platform = domain.removesuffix("_com") in host.split(".")
        if not on_platform or "... More" in text or (place, text) in seen:
            continue
        seen.add((place, text))
        rating = float(review["reviews.rating"])
        parts = {star_label(rating): text}
        if domain == "booking":
            boxes = _BOOKING_PARTS.fullmatch(text)
            parts = boxes.groupdict("") if boxes else {}
        for label, part in parts.items():
            yield {
                "text": part.strip(),
                "label": label,
                "rating": int(rating) if rating.is_integer() else rating,
                "date": review["reviews.date"][:10],
                "place": place,
            } | dict.fromkeys(["aspect", "expression", "paper_aspect"])


def _semeval15(raw: RawFiles) -> Iterator[Row]:
    document = raw.read(
        "davidsbatista/Aspect-Based-Sentiment-Analysis",
        "datasets/ABSA-SemEval2015/ABSA15_Hotels_Test.xml",
    )
    for sentence in ElementTree.fromstring(document).iter("sentence"):
        if pairs := [
            (o.attrib["category"], o.attrib["polarity"]) for o in sentence.iter("Opinion")
        ]:
            yield annotated(sentence.findtext("text", ""), "test", pairs, "hotel")


def _opener(raw: RawFiles) -> Iterator[Row]:
    """Polarities are in one source, and categories on the words of the same review in another."""
    marked = cache(partial(_marked_words, raw))
    for split in SPLITS:
        listed = raw.read(
            "jerbarnes/semeval22_structured_sentiment", f"data/opener_en/{split}.json"
        )
        for sentence in json.loads(listed):
            if not sentence["opinions"]:
                continue
            review, _, number = sentence["sent_id"].rpartition("/")[2].rpartition("-")
            starts = [word.start() for word in re.finditer("[^ ]+", sentence["text"])]
            categories = marked(review)[number]
            # The two sources end a few sentences at different words.
            at = (
                dict(zip(starts, categories, strict=True)) if len(starts) == len(categories) else {}
            )
            pairs = [
                (category, opinion["Polarity"])
                for opinion in sentence["opinions"]
                for category in _categories(
                    opinion["Target"][1] + opinion["Polar_expression"][1], at
                )
            ]
            yield annotated(sentence["text"], split, pairs, "hotel")


def _categories(spans: list[str], at: dict[int, set[str]]) -> list[str | None]:
    offsets = [offset for span in spans for offset in range(*map(int, span.split(":")))]
    return [*sorted({category for offset in offsets for category in at.get(offset, ())})] or [None]


def _marked_words(raw: RawFiles, review: str) -> dict[str, list[set[str]]]:
    """For each sentence number of a KAF file, the categories of each of its words."""
    document = raw.read("opener-project/opinion_annotations_en", f"kaf/hotel/{review}.kaf")
    root = ElementTree.fromstring(document)
    words_of = {term.attrib["tid"]: _targets(term) for term in root.iter("term")}
    categories = defaultdict(set)
    for marked in root.iter("property"):
        for word in (word for term in _targets(marked) for word in words_of[term]):
            categories[word].add(re.sub(r"[\W_]+", "_", marked.attrib["lemma"].lower()))
    sentences = defaultdict(list)
    for form in root.iter("wf"):
        sentences[form.attrib["sent"]].append(categories[form.attrib["wid"]])
    return sentences


def _targets(element: ElementTree.Element) -> list[str]:
    return [target.attrib["id"] for target in element.iter("target")]
