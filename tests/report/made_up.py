"""Evidence with known answers, made without a model."""

import dataclasses
import datetime

import numpy as np
import polars as pl
from scipy.special import ndtr

from crosstone.insights.aspects import NO_OPINIONS
from crosstone.insights.findings import Evidence, find
from crosstone.parts import Parts
from crosstone.reviews import Reading

RATES = {"noise": 0.15, "breakfast": 0.1, "staff": 0.06, "cleanliness": 0.08, "parking": 0.04}
PLACES = ["Harbour", "Old Town", "Airport"]
FIRST_DAY = datetime.date(2024, 1, 1)
COLUMNS = {
    "file": pl.String,
    "text": pl.String,
    "title": pl.String,
    "body": pl.String,
    "liked": pl.String,
    "disliked": pl.String,
    "rating": pl.Float64,
    "stars": pl.String,
    "date": pl.Date,
    "group": pl.String,
    "version": pl.String,
    "place": pl.String,
    "author": pl.UInt64,
    "sentiment": pl.String,
    "confidence": pl.Float64,
    "mixed": pl.Boolean,
    "aspects": pl.String,
    "themes": pl.String,
    "language": pl.String,
    "note": pl.String,
    "checked": pl.Boolean,
    "answers": pl.List(pl.Struct(dict.fromkeys(("question", "text", "box"), pl.String))),
}
KINDS = {"negative": "complaint", "positive": "praise"}
OPINIONS = {"record": pl.Int64, "aspect": pl.String, "sentiment": pl.String, "quote": pl.String}


def days(numbers):
    return [FIRST_DAY + datetime.timedelta(days=int(number)) for number in numbers]


def reviews_of(**columns):
    """A reviews frame in which whatever isn't given is empty."""
    given = pl.DataFrame(columns)
    filled = given.select(
        (pl.col(name) if name in columns else pl.repeat(None, given.height)).cast(kind).alias(name)
        for name, kind in COLUMNS.items()
    )
    return filled.with_row_index("record", offset=1).with_columns(
        pl.col("record").cast(pl.Int64),
        pl.col("file").fill_null("reviews.csv"),
        pl.col("body" if "body" in columns else "text").alias("body"),
        pl.col("confidence").fill_null(pl.when(pl.col("sentiment").is_not_null()).then(0.9)),
    )


def opinions_of(given):
    """An opinions frame in which the kind follows the sentiment, and each aspect is one theme."""
    usual = {
        "confidence": pl.lit(0.9),
        "target": pl.lit(None, pl.String),
        "kind": pl.col("sentiment").replace_strict(KINDS, default="mention"),
        "theme": pl.col("aspect"),
        "question": pl.lit(None, pl.String),
        "vague": pl.lit(False),
        "typicality": pl.lit(0.7),
    }
    whole = given.with_columns(**{name: usual[name] for name in usual if name not in given.columns})
    return whole.cast({name: NO_OPINIONS.schema[name] for name in whole.columns})


def evidence_of(reviews, opinions=(), records=None, classes=None, scale=(1, 5), **reading):
    """`opinions` is a frame, or holds (record, aspect, sentiment, quote)."""
    if not isinstance(opinions, pl.DataFrame):
        opinions = pl.DataFrame(opinions, schema=OPINIONS, orient="row")
    scored = reviews.drop_nulls("sentiment")
    classes = classes or ["negative", "neutral", "positive"]
    shares = {name: (scored["sentiment"] == name).mean() or 0.0 for name in classes}
    has = {role: role for role in ("rating", "date", "group") if reviews[role].count()}
    return Evidence(
        readings=[
            Reading(
                "reviews.csv",
                reviews.height,
                scored.height,
                ["text"],
                scale=scale if "rating" in has else None,
                **has,
                **reading,
            )
        ],
        reviews=Parts.of([reviews]),
        records=Parts.of([reviews.select("text", *has) if records is None else records]),
        opinions=Parts.of([opinions_of(opinions)]),
        discovered=[],
        to_check=scored.head(20).select(
            "record",
            "text",
            predicted="sentiment",
            confidence="confidence",
            reason=pl.lit("random"),
            label=pl.lit(None, pl.String),
        ),
        trust={
            "shares": shares,
            "share_intervals": {
                name: [max(0, share - 0.04), min(1, share + 0.04)] for name, share in shares.items()
            },
            "expected_accuracy": {
                "polarity": 0.93,
                "low": 0.89,
                "high": 0.96,
                "basis": "confidence",
                "baseline": 0.6,
            },
            "stars": None,
            "stages": {"encoder": scored.height},
        },
    )


def replaced(evidence, **changes):
    """With other tables, given as frames, or other values."""
    tables = {k: Parts.of([v]) for k, v in changes.items() if isinstance(v, pl.DataFrame)}
    return dataclasses.replace(evidence, **changes | tables)


def hotel(size=600, seed=0, noise=lambda day, place: RATES["noise"], themes=1):
    """Two years of three hotels. `noise` gives the chance of a complaint about noise.

    Each aspect's opinions are dealt out among this many `themes`.
    """
    random = np.random.default_rng(seed)
    stays, places = random.integers(0, 730, size), random.choice(PLACES, size)
    rates = np.tile(list(RATES.values()), (size, 1))
    rates[:, 0] = [noise(day, place) for day, place in zip(stays, places, strict=True)]
    draws = random.random(rates.shape)
    texts, sentiments, opinions = [], [], []
    for row in range(size):
        said = [
            (row + 1, aspect, "negative", f"The {aspect} spoilt stay {row}.")
            if draw < rate
            else (row + 1, aspect, "positive", f"No worries about {aspect} on stay {row}.")
            for aspect, draw, rate in zip(RATES, draws[row], rates[row], strict=True)
            if draw < rate or draw > 0.8 + rate
        ]
        opinions += said
        texts.append(" ".join([f"Booking {row}.", *(opinion[3] for opinion in said)]))
        sentiments.append("negative" if (draws[row] < 0.6 * rates[row]).any() else "positive")
    reviews = reviews_of(
        text=texts,
        sentiment=sentiments,
        stars=sentiments,
        rating=[1 if sentiment == "negative" else 5 for sentiment in sentiments],
        date=days(stays),
        group=places,
    )
    table = pl.DataFrame(opinions, OPINIONS, orient="row")
    if themes > 1:
        numbers = pl.Series(random.integers(0, themes, table.height))
        table = table.with_columns(theme=pl.format("{} {}", "aspect", numbers))
    return evidence_of(reviews, table)


def shuffled(evidence, seed):
    """The same reviews, with dates and groups that mean nothing."""
    reviews = evidence.reviews.collect().with_columns(
        pl.col("date").shuffle(2 * seed), pl.col("group").shuffle(2 * seed + 1)
    )
    return replaced(evidence, reviews=reviews)


def themed(present, kinds=None, aspects=None, previous=None, reading=None, **columns):
    """Reviews of equal length, from a Boolean array for each theme that says which have it.

    A theme is a complaint under an aspect of its own name, unless `kinds` or `aspects` say
    otherwise. The name None stands for a bare verdict.
    """
    size = len(next(iter(present.values())))
    opinions = pl.concat(
        pl.DataFrame({"record": np.flatnonzero(has) + 1}).with_columns(
            aspect=pl.lit((aspects or {}).get(name, name), pl.String),
            theme=pl.lit(name, pl.String),
            kind=pl.lit((kinds or {}).get(name, "complaint")),
            sentiment=pl.lit("neutral"),
            quote=pl.format("Review {} has this to say: {}.", "record", pl.lit(name or "awful")),
            vague=name is None,
        )
        for name, has in present.items()
    )
    usual = {"text": [f"Review {row:07}" for row in range(size)], "sentiment": ["neutral"] * size}
    evidence = evidence_of(reviews_of(**usual | columns), opinions.sort("record"), **reading or {})
    return dataclasses.replace(evidence, previous=previous)


def costly(size, themes, seed=0, nps=False):
    """Ratings that each theme lowers by a planted amount, and the points that each really costs.

    Some themes come together. Unhappy people give bare verdicts, and happy ones praise.
    """
    random = np.random.default_rng(seed)
    shares = 0.22 / np.arange(1, themes + 1) ** 0.8
    effects = random.choice([0, 0.5, 1, 2], themes)
    has = random.random((size, themes)) < shares * random.choice([0.5, 1.5], (size, 1))
    usual = 4.6 - has @ effects
    stars = random.normal(usual, 0.9)
    # A rating goes up by one wherever `stars` passes a cut, and only two of them matter for NPS.
    cuts = 1 + (np.arange(10) + 0.5) / 2.5 if nps else np.arange(1.5, 5)
    rating = np.digitize(stars, cuts) + (not nps)

    def expected(usual):
        passed = ndtr((usual[:, None] - cuts) / 0.9).mean(axis=0)
        return 100 * passed[[6, 8]].sum() if nps else passed.sum()

    names = [f"Fault {number}" for number in range(themes)]
    costs = {
        name: expected(usual + effect * column) - expected(usual)
        for name, effect, column in zip(names, effects, has.T, strict=True)
    }
    present = dict(zip(names, has.T, strict=True)) | {
        None: (stars < 2.5) & (random.random(size) < 0.6),
        "Lovely": (stars > 4) & (random.random(size) < 0.6),
    }
    reading = {"scale": (0, 10), "is_nps": True} if nps else {}
    return themed(present, {"Lovely": "praise"}, reading=reading, rating=rating), costs


def crowd(size, words=90):
    """Many reviews whose words are drawn at random, which compress worse than real ones."""
    random = np.random.default_rng(0)
    letters = np.frombuffer(b"eeettaaooiinnsshrdlcumwfgypb       ", np.uint8)
    length = 5 * words
    texts = pl.concat(
        pl.Series(random.choice(letters, (len(rows), length)).view(f"S{length}").ravel())
        for rows in np.array_split(np.arange(size), -(-size // 20_000))
    ).cast(pl.String)

    def any_of(values, count=size):
        return pl.Series(values).gather(random.integers(0, len(values), count))

    reviews = reviews_of(
        text=texts,
        sentiment=any_of(["positive", "positive", "negative", "neutral"]),
        rating=any_of(range(1, 6)),
        date=any_of([FIRST_DAY + datetime.timedelta(days=day) for day in range(730)]),
        group=any_of([f"Hotel {number}" for number in range(300)]),
    )
    opinions = pl.concat(
        reviews.select(
            "record",
            aspect=any_of(list(RATES)),
            sentiment=any_of(["positive", "negative"]),
            confidence=random.random(size),
            quote=pl.col("text").str.slice(start, 60),
        )
        for start in (0, length // 2)
    )
    return evidence_of(reviews, opinions.sort("record"))


HOSTILE = [
    "</script><script>window.hacked = 1</script>",
    '<img src="missing.png" onerror="window.hacked = 1"> & <b>bold</b>',
    "<!--<script>",
    '=HYPERLINK("http://example.com", "click")',
    "<r><t>rich</t><f></r>",
    "{=1+1}",
    "{{ 7 * 7 }} \\u003c ' \" __proto__",
]


def hostile():
    """Markup and formulas as text, quote, aspect, group and file name."""
    texts = [text for text in HOSTILE for _ in range(6)]
    reviews = reviews_of(
        text=texts,
        group=texts,
        sentiment=["negative"] * len(texts),
        stars=["positive"] * len(texts),
        rating=[5] * len(texts),
        author=range(len(texts)),
        date=[FIRST_DAY + datetime.timedelta(days=9 * row) for row in range(len(texts))],
    )
    evidence = evidence_of(reviews, [(row, t, "negative", t) for row, t in enumerate(texts, 1)])
    reading = dataclasses.replace(evidence.readings[0], name=HOSTILE[1], notes=HOSTILE)
    return dataclasses.replace(evidence, readings=[reading])


def own_classes():
    """Classes that are no sentiments, and no opinions."""
    evidence = hotel()
    kind = pl.when(pl.col("date") > datetime.date(2025, 6, 30), pl.col("record") % 2 == 0)
    reviews = evidence.reviews.collect().with_columns(
        sentiment=kind.then(pl.lit("bug, crash")).otherwise(pl.lit("request")), stars=None
    )
    return evidence_of(reviews, classes=["bug, crash", "request"])


IMPROVE, LIKE = "What should we improve?", "What do you like most?"
# Theme, aspect, kind, question, share, the stars that it costs, and ways to say it.
SAYINGS = [
    ("Crashes on launch", "stability", "complaint", IMPROVE, 0, 2.2,
     ["It crashes as soon as I open it", "Since the update it closes itself at the start"]),
    ("Sync is slow", "speed", "complaint", IMPROVE, 0.16, 1.1,
     ["Syncing takes minutes on a good connection", "My notes are slow to reach the laptop"]),
    ("Too many adverts", "adverts", "complaint", IMPROVE, 0.1, 0.8,
     ["An advert pops up after every note", "There are far too many adverts now"]),
    ("Search misses notes", "search", "complaint", IMPROVE, 0.06, 0.5,
     ["Search can't find a note that I wrote yesterday", "The search skips half of my notes"]),
    (None, "design", "complaint", IMPROVE, 0.04, 0.3, ["The icon looks like a rat"]),
    ("Dark mode wanted", "design", "request", IMPROVE, 0.09, 0,
     ["Please add a dark mode", "I wish it had a night theme"]),
    ("Easy to use", "design", "praise", LIKE, 0.35, -0.3,
     ["It is so easy to jot things down", "Simple, and nicely decorated"]),
    ("Helpful support", "support", "praise", LIKE, 0.1, -0.2,
     ["Support got me out of hot water", "The water cooler chat with support was hot stuff"]),
]  # fmt: skip


def notes_app(size=600, survey=False, files=None, compared=False):
    """A year of an app, which has crashed since version 2.0 in October. A tenth have no text.

    As a `survey` it has two questions and NPS. Two `files` split the year at that version. If
    `compared`, the months before it were analysed last time.
    """
    random = np.random.default_rng(0)
    day = np.sort(random.integers(0, 366, size))
    late = day >= 274
    shares = np.tile([saying[4] for saying in SAYINGS], (size, 1))
    shares[:, 0] = 0.4 * late
    has = random.random(shares.shape) < shares
    stars = np.clip(random.normal(4.4 - has @ [saying[5] for saying in SAYINGS], 0.6), 1, 5)
    opinions, answers = [], []
    for row in range(size):
        said = [
            (*SAYINGS[at][:4], random.choice(SAYINGS[at][6])) for at in np.flatnonzero(has[row])
        ]
        if not said:
            said = [(None, None, "praise", LIKE, "Good enough")]
        elif stars[row] < 2:
            said.append((None, None, "complaint", IMPROVE, "Awful"))
        said = said if row % 10 else []
        opinions += [(row + 1, *opinion) for opinion in said]
        quotes = {asked: [s[4] for s in said if s[3] == asked] for asked in (LIKE, IMPROVE)}
        answers.append(
            [
                {"question": q, "text": ". ".join(s) + ".", "box": None}
                for q, s in quotes.items()
                if s
            ]
        )
    texts = [" ".join(answer["text"] for answer in given) or None for given in answers]
    tones = np.array(["negative", "neutral", "positive"])[np.digitize(stars, [2.8, 3.3])].tolist()
    columns = {
        "text": texts,
        "sentiment": [text and tone for text, tone in zip(texts, tones, strict=True)],
        "stars": tones,
        "rating": np.round(2.5 * (stars - 1) if survey else stars),
        "date": days(day),
        "author": range(size),
        "version": np.array(["1.8", "1.9", "1.10", "2.0", "2.1"])[
            np.digitize(day, [90, 180, 274, 330])
        ],
    }
    if survey:
        columns["answers"] = answers
    if files:
        columns["file"] = columns["group"] = np.array(files)[late.astype(int)]
    names = ("record", "theme", "aspect", "kind", "question", "quote")
    table = pl.DataFrame(opinions, names, orient="row", infer_schema_length=None).with_columns(
        pl.when(survey).then("question"),
        sentiment=pl.lit("neutral"),
        vague=pl.col("aspect").is_null(),
    )
    asked = {"questions": {"a": LIKE, "b": IMPROVE}, "scale": (0, 10), "is_nps": True}
    evidence = evidence_of(reviews_of(**columns), table, **asked if survey else {})
    if compared:
        earlier = replaced(evidence, reviews=evidence.reviews.collect().filter(~late))
        evidence = dataclasses.replace(evidence, previous=find(earlier).snapshot())
    readings = [dataclasses.replace(evidence.readings[0], name=name) for name in files or []]
    return dataclasses.replace(evidence, readings=readings or evidence.readings)


def busy(size=5000):
    """As much work as a real file gives: 100 themes, named authors, 12 places and 20 versions."""
    random = np.random.default_rng(0)
    reviews = crowd(size, words=60).reviews.with_columns(
        group=pl.format("Hotel {}", pl.col("record") % 12),
        version=pl.format("1.{}", pl.col("date").rank("ordinal") * 20 // (size + 1)),
        author="record",
    )
    themes = pl.lit(pl.Series(random.zipf(1.1, 4 * size) % 100))
    opinions = pl.concat(
        reviews.select("record", quote=pl.col("text").str.slice(start, 70))
        for start in range(0, 280, 70)
    ).with_columns(
        theme=pl.format("Theme {}", themes),
        aspect=pl.format("aspect {}", themes % 11),
        sentiment=pl.when(themes % 3 == 0).then(pl.lit("positive")).otherwise(pl.lit("negative")),
    )
    records = reviews.select(name=pl.col("text").reverse().str.head(14).str.to_titlecase())
    return evidence_of(
        reviews, opinions.sort("record"), records, author="name", identifying=["name"]
    )
