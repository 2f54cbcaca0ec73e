"""One rating as people write it, the scale of many, and what a rating says."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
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
_PLEASED = "(?:satisfied|happy|likely)"
_DISPLEASED = "(?:poor|bad|(?:dis|un)satisfied|unhappy|unlikely)"
_VERY, _SOMEWHAT = "(?:very|extremely|completely|highly)", "(?:somewhat|slightly|fairly|quite)"
# From one star to five.
_VERDICTS = re.compile(
    rf"(terrible|{_VERY} {_DISPLEASED}|not at all {_PLEASED})"
    rf"|((?:{_SOMEWHAT} )?{_DISPLEASED}|not (?:so |very )?(?:good|{_PLEASED}))"
    r"|(average|fair|ok|okay|neutral|neither \w+ n?or \w+)"
    rf"|((?:very )?good|(?:{_SOMEWHAT} |moderately )?{_PLEASED})"
    rf"|(excellent|great|{_VERY} {_PLEASED})"
)
_THUMBS = {
    **dict.fromkeys(("true", "yes", "recommended", "thumbs up", "👍"), 1),
    **dict.fromkeys(("false", "no", "not recommended", "thumbs down", "👎"), 0),
}
_LONGEST = 80
_STRAY_SHARE = 0.02
#: With fewer ratings, the values say too little to overrule a header or each other.
ENOUGH_RATINGS = 12


class Rating(NamedTuple):
    """A rating, with the top of its scale where the writing shows it, as in "4/5", or else 0."""

    value: float
    out_of: float = 0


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
    if match := _VERDICTS.fullmatch(text):
        return Rating(match.lastindex or 0, 5)
    return Rating(_THUMBS[text], 1) if text in _THUMBS else None


def is_verdict(written: str) -> bool:
    """Whether a rating is a word such as "Good", which has no number of its own."""
    return _VERDICTS.fullmatch(" ".join(written.lower().split())) is not None


def infer_scale(values: Numbers, out_of: Numbers) -> Scale:
    """The usual scale that fits these ratings. A few stray values, such as 99, don't stretch it."""
    low, high = usual_range(values)
    tops, counts = np.unique(out_of[out_of > 0], return_counts=True)
    if len(stated := tops[counts > _strays(values)]) == 1:
        return scale_up_to(stated.item(), values)
    if low < 0 and high <= -low:
        return (low, -low)
    if low < 1 and values.max() <= 1:
        return (0, 1)
    # Shorter scales are rare, so it takes many ratings that all stop there.
    if len(values) >= 30 and (high in (6, 7) or (low == 0 and high in (2, 3, 4))):
        return scale_up_to(high, values)
    if 10 < high <= 50 and not (values % 5).any():
        return (10, 50)
    return scale_up_to(next((top for top in (5, 10, 20) if high <= top), 100), values)


def scale_up_to(top: float, values: Numbers) -> Scale:
    """The scale that ends at `top`: it starts at 1 unless the values or custom say otherwise."""
    if top == 50 and not values[values < 10].any():
        return (10, 50)
    below_one = values[(values >= 0) & (values < 1)]
    if top == 1 or top > 10 or (below_one != 0.5).sum() > min(_strays(values), 1):
        return (0, top)
    return (0.5 if 0.5 in below_one else 1, top)


def usual_range(values: Numbers) -> Scale:
    """The lowest and the highest value, apart from strays."""
    ordered, strays = np.sort(values), _strays(values)
    return float(ordered[strays]), float(ordered[-1 - strays])


def sentiment_of(value: float, scale: Scale) -> str:
    """Positive from 4 of 5 or 7 of 10, negative up to 2 of 5 or 4 of 10, neutral in between."""
    low = 1 if scale[0] == 0.5 else scale[0]  # half stars don't move what whole ones mean
    position = (value - low) / (scale[1] - low)
    return "positive" if position >= 0.65 else "negative" if position <= 0.35 else "neutral"


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _strays(values: Numbers) -> int:
    return max(int(_STRAY_SHARE * len(values)), 1) if len(values) >= ENOUGH_RATINGS else 0
