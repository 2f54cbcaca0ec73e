"""One rating as people write it, the scale of many, and what a rating says."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

Scale = tuple[float, float]

_NUMBER = r"\d{1,4}(?:[.,]\d+)?"
_OUT_OF = r"/|out of|of|von|sur|de|su|van|av|af|z|na|dari|из"
_STARS = (
    r"stars?|sterne?n?|[ée]toiles?|estrell?as?|stell[ae]|ster(?:ren)?|bintang|bubbles?|points?"
    r"|звезд\w*|星|점|分|[★⭐*]"
)
_PLAIN = re.compile(rf"[-+]?{_NUMBER}(?:e[-+]?0\d?)?")
_FRACTION = re.compile(rf"\D{{0,20}}?({_NUMBER}) ?(?:{_STARS})? ?(?:{_OUT_OF}) ?({_NUMBER})\D*")
_STAR_CLASS = re.compile(r".*(?:bubble|star|rating)s?[_-](\d)(?:[_-]?([05]))?\b\D*")
_WITH_UNIT = re.compile(
    rf"(?:(?:rated|rating|score|note|{_STARS}):? ?)?({_NUMBER})"
    rf"(?:[ -]?(?:{_STARS})+(?: rating)?| ?[-:=(] ?[^\W\d]\D{{0,30}})?"
)
_COUNTS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_SPELLED = re.compile(rf"({'|'.join(_COUNTS)})(?:[ _-]stars?)?")
_VERDICTS = {
    word: stars
    for stars, words in enumerate(
        (
            "terrible|very poor|very bad|very dissatisfied|very unsatisfied",
            "poor|bad|dissatisfied|unsatisfied|somewhat dissatisfied",
            "average|fair|ok|okay|neutral|neither satisfied nor dissatisfied",
            "good|very good|satisfied|somewhat satisfied",
            "excellent|very satisfied",
        ),
        start=1,
    )
    for word in words.split("|")
}
_THUMBS = {
    **dict.fromkeys(("true", "yes", "recommended", "thumbs up", "👍"), 1),
    **dict.fromkeys(("false", "no", "not recommended", "thumbs down", "👎"), 0),
}
_LONGEST = 80
_STRAY_SHARE = 0.02


class Rating(NamedTuple):
    """A rating, with the top of its scale where the writing shows it, as in "4/5"."""

    value: float
    out_of: float | None = None


def parse_rating(written: str) -> Rating | None:
    """Read "4", "8,4", "4/5", "4.0 out of 5 stars", "bubble_40", "★★★★☆" or "FOUR"."""
    if len(written) > _LONGEST:
        return None
    text = " ".join(unicodedata.normalize("NFKC", written).lower().replace("\ufe0f", "").split())
    text = text.replace("\u2212", "-")
    if _PLAIN.fullmatch(text):
        return Rating(_number(text))
    if re.fullmatch(rf"{_NUMBER} ?%", text):
        return Rating(_number(text[:-1]), 100)
    if match := _FRACTION.fullmatch(text):
        value, out_of = map(_number, match.groups())
        return Rating(value, out_of) if value <= out_of and 2 <= out_of <= 100 else None
    if match := _STAR_CLASS.fullmatch(text):
        return Rating(float(f"{match[1]}.{match[2] or 0}"), 5)
    if match := _WITH_UNIT.fullmatch(text):
        return Rating(_number(match[1]))
    if match := re.fullmatch(r"([★⭐*]{1,10})(1⁄2)?(☆{0,9})", text.replace(" ", "")):
        drawn = len(match[1]) + bool(match[2]) + len(match[3])
        return Rating(len(match[1]) + 0.5 * bool(match[2]), 5 if drawn <= 5 else 10)
    if match := _SPELLED.fullmatch(text):
        return Rating(_COUNTS[match[1]], 5)
    if text in _VERDICTS:
        return Rating(_VERDICTS[text], 5)
    return Rating(_THUMBS[text], 1) if text in _THUMBS else None


def infer_scale(counts: Mapping[Rating, int]) -> Scale:
    """The usual scale that fits these ratings. A few stray values, such as 99, don't stretch it."""
    stated = {rating.out_of for rating in counts if rating.out_of}
    strays = int(_STRAY_SHARE * sum(counts.values()))
    low, high = _extreme(counts, strays, top=False), _extreme(counts, strays, top=True)
    values = {rating.value for rating in counts}
    if len(stated) == 1:
        return scale_up_to(stated.pop(), values)
    if low < 0:
        return (low, -low) if high <= -low else scale_up_to(5 if high <= 5 else 10, values)
    if high <= 1 and low < 1 and max(values) <= 1:
        return (0, 1)
    if high <= 5 and not any(5 < value <= 10 for value in values):
        return scale_up_to(5, values)
    if high <= 10:
        is_likert = values == set(range(1, 8)) and counts.get(Rating(7), 0) >= 5
        return scale_up_to(7 if is_likert else 10, values)
    if high <= 50 and all(value % 5 == 0 for value in values):
        return (10, 50)
    return scale_up_to(20 if high <= 20 else 100, values)


def scale_up_to(top: float, values: set[float]) -> Scale:
    """The scale that ends at `top`: it starts at 1 unless a value or custom says otherwise."""
    if top == 50 and all(value >= 10 for value in values):
        return (10, 50)
    starts_at_zero = top == 1 or top > 10 or any(0 <= value < 1 for value in values)
    return (0 if starts_at_zero else 1, top)


def sentiment_of(value: float, scale: Scale) -> str:
    """Positive from 4 of 5 or 7 of 10, negative up to 2 of 5 or 4 of 10, neutral in between."""
    position = (value - scale[0]) / (scale[1] - scale[0])
    return "positive" if position >= 0.65 else "negative" if position <= 0.35 else "neutral"


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _extreme(counts: Mapping[Rating, int], strays: int, *, top: bool) -> float:
    ordered = sorted(counts, key=lambda rating: rating.value, reverse=top)
    for rating in ordered:
        strays -= counts[rating]
        if strays < 0:
            return rating.value
    return ordered[-1].value
