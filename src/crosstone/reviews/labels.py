"""Labels as people have them, turned into class names."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from crosstone.reviews.scales import infer_scale, parse_rating, sentiment_of

SENTIMENTS = ("negative", "neutral", "positive")
#: A review may be labelled mixed, which is a flag beside the sentiments and not a class.
SENTIMENT_LABELS = frozenset({*SENTIMENTS, "mixed"})

_SPELLINGS = {
    "positive": "positive pos + true positif positiv positivo positiva positief pozytywny "
    "pozytywna pozitif olumlu положительный позитивный позитив 正面 积极 好评 ポジティブ 긍정",
    "negative": "negative neg - false négatif négative negatif negativ negativo negativa negatief "
    "negatywny negatywna olumsuz отрицательный негативный негатив 负面 消极 差评 ネガティブ 부정",
    "neutral": "neutral neu neut neutre neutro neutra neutrale neutraal netral neutralny "
    "neutralna nötr нейтральный 中性 中立 中评 ニュートラル 중립",
    "mixed": "mixed mixte mitigé gemischt mixto misto gemengd",
}
_SENTIMENT_OF = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_SYMBOLS = ("true", "false", "+", "-")
_EMPTY = frozenset({"", "nan", "<na>", "nat", "null", "na", "n/a", "#n/a"})


def canonical_labels(values: Iterable[object]) -> list[str | None]:
    """Give each label its class name, or None where it is empty.

    Sentiment words, booleans, 0/1, -1/0/1 and stars become "positive", "negative" and "neutral".
    Any other names are the user's own and are kept, each in its most common letter case. So are
    codes such as 1/2, 0/1/2 and 0 to 4, whose meaning differs from one data set to the next.
    """
    return _class_names(values, lambda counts: {} if _are_codes(counts) else _from_ratings(counts))


def own_labels(values: Iterable[object]) -> list[str | None]:
    """The same for labels that turn out not to mean sentiment: 0, 5 and "true" stay as written."""
    return _class_names(values, None)


def star_sentiments(values: Iterable[object]) -> list[str | None]:
    """The same for values that are known to be ratings, so that no numbers are taken for codes."""
    return _class_names(values, _from_ratings)


def _class_names(
    values: Iterable[object], as_ratings: Callable[[Counter[str]], dict[str, str]] | None
) -> list[str | None]:
    written = ["" if value is None else str(value).strip() for value in values]
    counts = Counter(label for label in written if label.casefold() not in _EMPTY)
    names = {label: _SENTIMENT_OF.get(_key(label)) for label in counts}
    others = Counter({label: count for label, count in counts.items() if names[label] is None})
    from_ratings = as_ratings(others) if as_ratings and others else {}
    if (others and not from_ratings) or not as_ratings:
        # Beside the user's own classes, "true" or "+" is one more of them.
        others.update({label: counts[label] for label in counts if label.casefold() in _SYMBOLS})
    own = {label: _without_point(name) for label, name in usual_spellings(others).items()}
    names.update(from_ratings or own)
    return [names.get(label) for label in written]


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each name to its most common spelling: "bug", "Bug." and "BUG" are one name."""
    usual: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        usual.setdefault(_key(name), " ".join(name.split()))
    return {name: usual[_key(name)] for name in counts}


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def _from_ratings(counts: Counter[str]) -> dict[str, str]:
    """The sentiment of each label if all of them are ratings, or else nothing."""
    ratings = []
    for label in counts:
        rating = parse_rating(label)
        if rating is None or (label.replace(" ", "").isalpha() and "star" not in label.lower()):
            return {}
        ratings.append(rating)
    values, out_of = np.array(ratings, float).repeat(list(counts.values()), axis=0).T
    is_binary = np.isin(values, (0, 1)).all() and all(map(_is_bare_number, counts))
    scale = (0.0, 1.0) if is_binary else infer_scale(values, out_of)
    sentiments = (sentiment_of(rating.value, scale) for rating in ratings)
    return dict(zip(counts, sentiments, strict=True)) if values.max() <= scale[1] else {}


def _are_codes(labels: Iterable[str]) -> bool:
    """Numbers that stop short of a scale's top, or that count classes up from 0."""
    if not all(map(_is_bare_number, labels)):
        return False
    values = {float(label) for label in labels}
    top = max(values, default=0)
    counts_up = 0 in values and all(map(float.is_integer, values)) and top not in (10, 100)
    return top > 1 and (top < 4 or (counts_up and not values <= {0, top / 2, top}))


def _is_bare_number(label: str) -> bool:
    return label.lstrip("+").replace(".", "", 1).isdecimal()


def _without_point(label: str) -> str:
    """A column with gaps turns the code 2 into 2.0."""
    return label.removesuffix(".0") if _is_bare_number(label) else label
