"""Downloads from a local server, of small invented files in each publisher's format."""

import gzip
import hashlib
import io
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest

from crosstone import CrosstoneError
from crosstone.bench.datasets import RawFiles, download, parse
from crosstone.bench.datasets.raw import registry
from crosstone.training.examples import all_examples

SPLITS = ("train", "dev", "test")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve `{path: content}` in place of the registered files with those paths."""
    monkeypatch.setenv("CROSSTONE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def publish(contents):
        repositories = {}
        for path, content in contents.items():
            [name] = [
                n for n, known in registry()["repositories"].items() if path in known["files"]
            ]
            data = content.encode() if isinstance(content, str) else content
            (tmp_path / name / "c" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / "c" / path).write_bytes(data)
            pinned = repositories.setdefault(name, {"commit": "c", "files": {}})
            pinned["files"][path] = hashlib.sha256(data).hexdigest()
        return RawFiles(f"http://127.0.0.1:{server.server_port}", repositories)

    yield publish
    server.shutdown()
    server.server_close()


def columns(records, *keys):
    return [tuple(record[key] for key in keys) for record in records]


def marked_words(record):
    """The target, opinion words and label of each span."""
    return [
        (*(at and record["text"][slice(*at)] for at in (target, words)), label)
        for target, words, label in columns(record["spans"], "target", "opinion", "label")
    ]


def test_a_file_is_checked_fetched_once_and_compared(publish, tmp_path):
    raw = publish({"original_data/books/book_unlabeled.txt": " A tale. \r\n\n"})
    [served] = tmp_path.rglob("book_unlabeled.txt")
    original = served.read_bytes()
    served.unlink()
    with pytest.raises(CrosstoneError, match=r"Can't download.*404"):
        download("amazon5/books.unlabelled", raw)
    served.write_bytes(b"Altered")
    with pytest.raises(CrosstoneError, match="pinned checksum"):
        download("amazon5/books.unlabelled", raw)
    assert not list((tmp_path / "cache" / "datasets").iterdir())
    served.write_bytes(original)
    records = parse("amazon5/books.unlabelled", raw)
    assert records == [{"text": "A tale.", "label": None, "language": "en"}]
    served.unlink()
    with pytest.warns(UserWarning, match="not exactly those"):
        assert download("amazon5/books.unlabelled", raw) == records
    with pytest.raises(CrosstoneError, match="memd/hotel"):
        download("memd/motel", raw)


def test_sets_of_lines(publish):
    raw = publish(
        {
            "raw_data/dvd/review_positive": "Fine.\nGood.\n",
            "raw_data/dvd/review_negative": "Dull.",
            "data/fdu-mtl/MR.task.train": b"1\tcaf\xe9 .\n0\t\n0\tna\xc3\xafve .\n",
            "data/fdu-mtl/MR.task.test": "0\tslow .\n",
            "microsoftml/202/data/sentiment_analysis/imdb_labelled.txt": '"So\x85\tbad  \t0\n',
            "positive10k.txt": "\n".join(f"good {n}\n" for n in range(4000)),
            "negative10k.txt": "\n".join(f"bad {n}" for n in range(3000)),
        }
    )
    assert columns(parse("amazon5/dvd", raw), "text", "label") == [
        ("Fine.", "positive"),
        ("Good.", "positive"),
        ("Dull.", "negative"),
    ]
    assert columns(parse("fdu16/mr", raw), "text", "label", "split") == [
        ("café .", "positive", "train"),
        ("naïve .", "negative", "train"),
        ("slow .", "negative", "test"),
    ]
    assert columns(parse("sentences/imdb", raw), "text", "label") == [('"So\x85\tbad', "negative")]
    apps = [record["text"] for record in parse("apps/android", raw)]
    assert (len(apps), apps[1], apps[2000:2003]) == (4000, "good 2", ["bad 0", "bad 1", "bad 3"])


def test_webis_joins_title_and_text(publish):
    item = "<summary>残念\n</summary><rating>2.0</rating><text>A &amp; B\n</text><user>X</user>"
    raw = publish({"data/jp/dvd/train.review": f"<items><item>{item}</item></items>"})
    assert parse("webis/ja_dvd", raw) == [
        {
            "text": "残念\nA & B",
            "label": "negative",
            "rating": 2,
            "split": "train",
            "language": "ja",
        }
    ]


def test_tweets_are_masked(publish):
    raw = publish(
        {
            "Tweets.csv": "airline_sentiment,airline,text\n"
            'negative,US Airways,"@usairways @Deltaman a.b@example.com\n(202) 555-0100, 2025550"\n'
            "positive,United,@united thanks\n"
        }
    )
    assert columns(parse("tweets/us_airways", raw), "text", "label") == [
        ("@usairways @user [email]\n[phone], 2025550", "negative")
    ]


def test_hotel_reviews_by_platform(publish):
    lines = [
        ("www.booking.com", "Bad: Thin walls. Good: The view", 3.75),
        ("www.booking.com", "Good: Breakfast", 5),
        ("www.booking.com", "No comment", 5),
        ("www.tripadvisor.com", "It began well... More", 4),
        ("www.tripadvisor.com", "Average", 3),
        ("www.tripadvisor.com", "Average", 3),
        ("www.hotels.com", "Grim", 1),
    ]
    table = "name,reviews.date,reviews.sourceURLs,reviews.text,reviews.rating\n" + "".join(
        f"Inn,2016-02-03T00:00:00Z,https://{host}/hotels/1,{text},{stars}\n"
        for host, text, stars in lines
    )
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("Datafiniti_Hotel_Reviews.csv", table)
    raw = publish({"Datafiniti_Hotel_Reviews.csv.zip": packed.getvalue()})
    assert columns(parse("hotel_reviews/booking", raw), "text", "label", "rating") == [
        ("Thin walls.", "negative", 3.75),
        ("The view", "positive", 3.75),
        ("Breakfast", "positive", 5),
    ]
    assert columns(parse("hotel_reviews/tripadvisor", raw), "label", "date", "place") == [
        ("neutral", "2016-02-03", "Inn")
    ]
    assert columns(parse("hotel_reviews/hotels_com", raw), "text") == [("Grim",)]


def test_memd_merges_spellings_and_marks_implicit_opinions(publish):
    def sentence(*opinions):
        quadruples = [
            {"category": category, "sentiment": sentiment, "opinion": {"from": start}}
            for category, sentiment, start in opinions
        ]
        return {"raw_words": "text", "quadruples": quadruples}

    sentences = [
        sentence(("HARD_DISC#QUALITY", "NEG", -1), ("HARD_DISK#GENERAL", "NEU", -1)),
        sentence(("FANS&COOLING#GENERAL", "POS", 2), ("Out_Of_Scope#GENERAL", "NEG", -1)),
        sentence(),
    ]
    files = {"Train": [], "Dev": sentences, "Test": []}
    raw = publish({f"MEMD_ABSA_Dataset/Laptop/{k}.json": json.dumps(v) for k, v in files.items()})
    records = parse("memd/laptop", raw)
    assert columns(records, "label", "split", "aspect", "expression") == [
        ("negative", "dev", "hard_disk", "implicit"),
        ("mixed", "dev", None, "explicit"),
    ]
    assert columns(records[1]["opinions"], "category") == [("fans_cooling#general",), (None,)]


def test_mabsa_takes_english_labels_and_stays_parallel(publish):
    english = "Cheap####[['NULL', 'hotel prices', 'positive']]\nOh####[]\n"
    english += "Rude####[['NULL', 'service general', 'negative']]\n"
    contents = {"en": english, "es": "Barato####[]\nOh####[]\n####[]\n"}
    other = "Pas cher####[['l'hôtel']]\nOh####[]\nImpoli####[]\n"
    raw = publish(
        {
            f"data/hotel/{code}/{split}.txt": contents.get(code, other) if split == "test" else ""
            for code in ("en", "de", "fr", "es", "th", "zh")
            for split in SPLITS
        }
    )
    assert columns(parse("mabsa/hotel_fr", raw), "text", "label", "paper_aspect", "language") == [
        ("Pas cher", "positive", "value", "fr")
    ]


def test_semeval_and_opener_sentences(publish):
    review = "english00001_0123ff23e0d0dc0177f9b71a1928b674"
    words = [(1, "Hi"), (2, "Kind"), (2, "staff"), (2, "here")]
    kaf = "".join(
        f'<wf sent="{number}" wid="w{n}">{word}</wf>'
        f'<term tid="t{n}"><span><target id="w{n}"/></span></term>'
        for n, (number, word) in enumerate(words)
    )
    kaf += (
        '<property lemma="Staff"><references><span><target id="t2"/></span></references></property>'
    )

    def sentence(number, text, target):
        opinion = {"Target": [[], [target]], "Polar_expression": [[], []], "Polarity": "Positive"}
        return {"sent_id": f"a/kaf/hotel/{review}-{number}", "text": text, "opinions": [opinion]}

    sentences = [
        sentence(2, "Kind staff here", "5:10"),
        sentence(2, "Kind staff here", "11:15"),
        sentence(2, "Kind staff", "5:10"),
    ]
    raw = publish(
        {
            f"kaf/hotel/{review}.kaf": f"<KAF>{kaf}</KAF>",
            **{f"data/opener_en/{split}.json": "[]" for split in SPLITS},
            "data/opener_en/train.json": json.dumps(sentences),
            "datasets/ABSA-SemEval2015/ABSA15_Hotels_Test.xml": "<Reviews>"
            "<sentence><text>We came.</text></sentence><sentence><text>Dear wifi.</text><Opinions>"
            '<Opinion category="ROOMS_AMENITIES#PRICES" polarity="negative"/>'
            "</Opinions></sentence></Reviews>",
        }
    )
    opener = parse("hotel_sentences/mixed_sites", raw)
    assert columns(opener, "aspect", "paper_aspect") == [("staff", "staff"), *[(None, None)] * 2]
    semeval = parse("hotel_sentences/tripadvisor_semeval15", raw)
    assert columns(semeval, "text", "label", "aspect", "paper_aspect") == [
        ("Dear wifi.", "negative", "room_amenities", "value")
    ]


def test_dynasent_counts_each_round_apart(publish):
    table = "sentence,label,source,split\n" + "".join(
        f"Visit {n}.,neutral,dynasent_r1,validation\n"
        "A film .,positive,sst_local,validation\n"
        f'"Oh, ""fresh""  pie {n}. ",negative,dynasent_r2,validation\n'
        for n in range(6)
    )
    raw = publish({"data/merged/val_all.csv": table})
    first, second = parse("dynasent/round1", raw), parse("dynasent/round2", raw)
    assert [record["split"] for record in first] == ["test", *["train"] * 4, "test"]
    assert [record["split"] for record in second] == ["test", "train", "train"] * 2
    assert first[5] == {"text": "Visit 5.", "label": "neutral", "split": "test"}
    assert second[1] == {"text": 'Oh, "fresh"  pie 1. ', "label": "negative", "split": "train"}


def test_mams_keeps_its_character_offsets(publish):
    def document(soup, waiter):
        return (
            "<sentences><sentence><text> Soup &amp; a waiter.</text><aspectTerms>"
            f'<aspectTerm from="1" polarity="{soup}" term="Soup" to="5"/>'
            f'<aspectTerm from="10" polarity="{waiter}" term="waiter" to="16"/>'
            "</aspectTerms></sentence></sentences>"
        )

    raw = publish(
        {
            "data/MAMS-ATSA/raw/train.xml": document("positive", "negative"),
            "data/MAMS-ATSA/raw/val.xml": document("neutral", "negative"),
        }
    )
    records = parse("spans/mams", raw)
    assert columns(records, "label", "split") == [("mixed", "train"), ("negative", "val")]
    assert marked_words(records[1]) == [("Soup", None, "neutral"), ("waiter", None, "negative")]


def test_dmaste_positions_include_the_last_word(publish):
    files = {
        "train": "Fine steel lid , but leaks badly ####"
        "[([1, 2], [0], 'POS'), ([-1], [5, 6], 'NEG'), ([-1], [5, 6], 'NEG')]####Kitchen\n",
        "dev": "",
        "test": "Pot # 2 is okay####[([0], [4], 'NEU')]####Kitchen\n",
    }
    raw = publish({f"dataset/home/{split}.txt": text for split, text in files.items()})
    leaky, okay = parse("spans/dmaste_home", raw)
    assert columns([leaky], "text", "label") == [("Fine steel lid , but leaks badly ", "mixed")]
    assert marked_words(leaky) == [
        ("steel lid", "Fine", "positive"),
        *[(None, "leaks badly", "negative")] * 2,
    ]
    assert okay == {
        "text": "Pot # 2 is okay",
        "label": "neutral",
        "split": "test",
        "spans": [{"target": [0, 3], "opinion": [11, 15], "label": "neutral"}],
    }


def test_memd_positions_stop_before_the_last_and_skip_double_spaces(publish):
    def quadruple(target, words, sentiment):
        aspect, opinion = ({"from": start, "to": stop} for start, stop in (target, words))
        return {"aspect": aspect, "opinion": opinion, "sentiment": sentiment}

    quadruples = [quadruple((0, 3), (4, 6), "NEG"), quadruple((-1, -1), (-1, -1), "NEU")]
    sentences = [
        {"raw_words": "Unmarked", "quadruples": []},
        {"raw_words": "Zoë  's plot is too slow", "quadruples": quadruples},
    ]
    files = {"Train": [], "Dev": sentences, "Test": []}
    raw = publish({f"MEMD_ABSA_Dataset/Books/{k}.json": json.dumps(v) for k, v in files.items()})
    [record] = parse("spans/memd_books", raw)
    assert columns([record], "text", "label", "split") == [
        ("Zoë 's plot is too slow", "negative", "dev")
    ]
    assert marked_words(record) == [
        ("Zoë 's plot", "too slow", "negative"),
        (None, None, "neutral"),
    ]


def test_every_set_that_training_loads_is_registered():
    asked = []
    list(all_examples(lambda name: asked.append(name) or []))
    assert asked
    assert set(asked) <= set(registry()["sets"])


@pytest.mark.filterwarnings("error")
def test_prepared_records_survive_a_trip_through_the_raw_format(publish, shared):
    with gzip.open(shared / "data" / "oats" / "hotel.jsonl.gz") as lines:
        prepared = [json.loads(line) for line in lines]
    files = dict.fromkeys(SPLITS, "Unannotated####[]\n")
    for record in prepared:
        span = "NULL" if record["expression"] == "implicit" else "word"
        quadruples = [
            ["NULL", (category or "polarity positive").replace("#", " "), label, span]
            for category, label in columns(record["opinions"], "category", "label")
        ]
        listed = str(quadruples).replace("mixed", "conflict")
        files[record["split"]] += f"{record['text']}####{listed}\n"
    raw = publish({f"data/hotels/quads/{split}.txt": text for split, text in files.items()})
    assert download("oats/hotel", raw) == prepared
    assert len(download("hotel_sentences/tripadvisor", raw)) == 6132
