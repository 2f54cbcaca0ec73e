"""Sets with one label for each text."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from crosstone.bench.datasets.raw import RawFiles
from crosstone.bench.rows import Row

_BINARY = {"1": "positive", "0": "negative"}
_APPS_PER_LABEL = 2000
# Only development sets are read, so every nth row of a round is kept for testing.
_DYNASENT_TEST_STEP = {"round1": 5, "round2": 3}
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}\b")
_PHONE = re.compile(r"(?:\(\d{3}\) ?|\b\d{3}[-. ])\d{3}[-. ]\d{4}\b")
_PERSONAL_HANDLE = re.compile(
    r"@(?!(?:united|usairways|americanair|southwest(?:air)?|jetblue|virginamerica|delta(?:assist)?)"
    r"\b)\w+",
    re.IGNORECASE | re.ASCII,
)


def star_label(stars: float) -> str:
    return "positive" if stars > 3 else "negative" if stars < 3 else "neutral"


def amazon5(raw: RawFiles, domain: str) -> Iterator[Row]:
    if (product := domain.removesuffix(".unlabelled")) != domain:
        path = f"original_data/{product}/{product.removesuffix('s')}_unlabeled.txt"
        yield from (_record(line, None) for line in raw.lines("1146976048qq/IATN", path))
        return
    for label in _BINARY.values():
        for line in raw.lines("hsqmlzno1/HATN", f"raw_data/{domain}/review_{label}"):
            yield _record(line, label)


def fdu16(raw: RawFiles, domain: str) -> Iterator[Row]:
    stem = "MR" if domain == "mr" else domain
    for split in ("train", "test"):
        for line in raw.lines("ccsasuke/man", f"data/fdu-mtl/{stem}.task.{split}"):
            digit, _, text = line.partition("\t")
            yield _record(text, _BINARY[digit.strip()], split=split)


def webis(raw: RawFiles, domain: str) -> Iterator[Row]:
    language, product = domain.split("_")
    path = f"data/{language.replace('ja', 'jp')}/{product}/train.review"
    for item in ElementTree.fromstring(raw.read("lijuntaopku/UFD", path)).iter("item"):
        text = "\n".join(item.findtext(part, "").strip() for part in ("summary", "text"))
        stars = int(float(item.findtext("rating", "")))
        yield _record(text, star_label(stars), rating=stars, split="train", language=language)


def tweets(raw: RawFiles, domain: str) -> Iterator[Row]:
    for tweet in raw.table("satyajeetkrjha/kaggle-Twitter-US-Airline-Sentiment-", "Tweets.csv"):
        if tweet["airline"].lower().replace(" ", "_") == domain:
            masked = _PHONE.sub("[phone]", _EMAIL.sub("[email]", tweet["text"]))
            yield _record(_PERSONAL_HANDLE.sub("@user", masked), tweet["airline_sentiment"])


def sentences(raw: RawFiles, domain: str) -> Iterator[Row]:
    stem = "amazon_cells" if domain == "amazon" else domain
    path = f"microsoftml/202/data/sentiment_analysis/{stem}_labelled.txt"
    for line in raw.lines("microsoft/ML-Server-Python-Samples", path):
        text, _, digit = line.rpartition("\t")
        yield _record(text, _BINARY[digit.strip()])


def apps(raw: RawFiles, domain: str) -> Iterator[Row]:
    for label in _BINARY.values():
        lines = raw.lines("amitt001/Android-App-Reviews-Dataset", f"{label}10k.txt")
        for step in range(_APPS_PER_LABEL):
            yield _record(lines[step * len(lines) // _APPS_PER_LABEL], label)


def dynasent(raw: RawFiles, domain: str) -> Iterator[Row]:
    table = raw.table("jbeno/sentiment", "data/merged/val_all.csv")
    source = domain.replace("round", "dynasent_r")
    for number, row in enumerate(row for row in table if row["source"] == source):
        split = "train" if number % _DYNASENT_TEST_STEP[domain] else "test"
        yield {"text": row["sentence"], "label": row["label"], "split": split}


def _record(text: str, label: str | None, **more: object) -> Row:
    return {"text": text.strip(), "label": label, "language": "en"} | more
