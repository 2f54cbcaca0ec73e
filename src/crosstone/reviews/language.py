"""Which language a review is in. Only text with many unfamiliar words reaches the slow detector."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crosstone.reviews.detector import detector
from crosstone.reviews.words import slots, split_words, word_table

ENGLISH = "en"
#: ISO 639 codes for text that is in no language, and for text with no letters, such as emoji.
GIBBERISH, UNDETERMINED = "zxx", "und"

_OPENING_CHARS, _SIGNED_CHARS = 300, 100
_SIGNATURE = re.compile(r"[.!?]\s[-–— ]*(?:\w+, )?[A-Z]\w+(?: (?:[a-z]{2,3} )*[A-Z]\w+){1,2}$")
_PLAINLY_ENGLISH = 0.55
# A few words say little, so the detector's answer is weighed by what reviews are written in.
_COMMON = (
    "ar bg cs da de el es fa fi fr he hi hr hu id it ja ko ms nl no pl pt ro ru sk sv th tr "
    "uk vi zh"
)
_PRIOR = dict.fromkeys(_COMMON.split(), 1.0) | {GIBBERISH: 0.5}
_RARE_PRIOR = 0.03
_SPOKEN_AS = {"wuu": "zh", "yue": "zh", "arz": "ar", "ary": "ar", "nn": "no", "pcm": ENGLISH}
_NOT_PROSE = re.compile(r"https?://\S+|[@#]\w+|\b(?:Dis)?[Ll]iked:|[\d_]+|[^\w\s'.,\u0300-\u1cff]")

_WORD = re.compile(r"[^\W\d_]{2,}")
_NOT_LATIN = re.compile("[^\0-\u024f]")
_MOSTLY_UNFAMILIAR = 0.42
_SHORT_WORDS = 3
# What the detector gives the right language: for one telling word, and for each word of more.
_LEAST_CHANCE, _CHANCE_A_WORD = 0.1, 0.03


def detect_languages(texts: Sequence[str]) -> list[str]:
    """An ISO 639 code for each cleaned text, whatever else is in the list."""
    openings = _openings(texts)
    # Chinese or Thai around one English word has few words, but many bytes.
    unspaced = [len(text.encode()) > 1.25 * len(text) for text in openings]
    plain = familiar_share(openings) >= _PLAINLY_ENGLISH
    return [
        ENGLISH if is_plain and not is_unspaced else _detect(text)
        for text, is_plain, is_unspaced in zip(openings, plain.tolist(), unspaced, strict=True)
    ]


@dataclass(frozen=True)
class Doubts:
    """Texts in Latin letters whose detected language may well be wrong."""

    #: A few words, none of them common in English: a foreign verdict, a typo or a name.
    is_short: NDArray[np.bool_]
    #: More words, which are like no language that the detector knows, such as romanised Hindi.
    is_unrecognised: NDArray[np.bool_]
    #: Either of those, unless the detector has good reason to call it foreign.
    is_guess: NDArray[np.bool_]

    @classmethod
    def of(cls, texts: Sequence[str], languages: Sequence[str]) -> Self:
        short, unrecognised, guess = np.zeros((3, len(texts)), bool)
        openings = _openings(texts)
        for row in np.flatnonzero(familiar_share(openings) < _MOSTLY_UNFAMILIAR).tolist():
            prose, language = _prose(openings[row]), languages[row]
            words = len(_WORD.findall(prose))
            if not words or _NOT_LATIN.search(prose):
                continue
            if words <= _SHORT_WORDS:
                short[row] = not familiar_share([prose])[0]
                guess[row] = short[row] and not _looks_foreign(prose, language)
            elif prose.isascii() and familiar_share([prose])[0] < _MOSTLY_UNFAMILIAR:
                expected = min(_CHANCE_A_WORD * words, 0.5)
                guess[row] = unrecognised[row] = _chance(prose, language) < expected
        return cls(short, unrecognised, guess)


def _openings(texts: Sequence[str]) -> list[str]:
    """A name that signs a short review says nothing about its language."""
    return [
        _SIGNATURE.sub("", text) if len(text) < _SIGNED_CHARS else text[:_OPENING_CHARS]
        for text in texts
    ]


def familiar_share(texts: Sequence[str]) -> NDArray[np.float64]:
    """About how much of each text is common English words."""
    words = split_words(texts)
    familiar = np.concatenate([[0], np.cumsum(_is_english()[slots(words.keys)], dtype=np.int64)])
    return np.asarray(np.diff(familiar[words.edges]) / (words.counts + 0.5))


def is_common_english(word: str) -> bool:
    """Whether a word in lower case is among those that English reviews use most."""
    return word in _common_words()


@lru_cache(4096)
def _detect(text: str) -> str:
    prose = _prose(text)
    if not any(map(str.isalpha, prose)):
        return UNDETERMINED
    familiar = familiar_share([prose])[0]
    # Familiar words speak for English; one or two unfamiliar ones may only be rare or misspelt.
    english_prior = (3 + 200 * familiar**3) * (1 if prose.isascii() else 0.1)
    # No prior is higher than this one, so the other languages needn't be ranked.
    if english_prior > 5 and detector().classify(prose)[0] == ENGLISH:
        return ENGLISH
    prior = _PRIOR | {ENGLISH: english_prior}
    ranked = [(_SPOKEN_AS.get(code, code), chance) for code, chance in detector().rank(prose)]
    return str(max(ranked, key=lambda pair: pair[1] * prior.get(pair[0], _RARE_PRIOR))[0])


def _prose(text: str) -> str:
    return " ".join(_NOT_PROSE.sub(" ", text).split())


def _looks_foreign(words: str, language: str) -> bool:
    if language == ENGLISH:
        return False
    return not words.isascii() or _chance(words.lower(), language) >= _LEAST_CHANCE


def _chance(prose: str, language: str) -> float:
    """The detector's own probability, with no prior."""
    return float(sum(chance for code, chance in detector().rank(prose) if code == language))


@cache
def _is_english() -> NDArray[np.uint16]:
    """One unfamiliar word in 700 passes for a familiar one."""
    return word_table(" ".join(_common_words()))


@cache
def _common_words() -> frozenset[str]:
    listed = (files("crosstone.reviews") / "english.txt").read_text(encoding="utf-8")
    return frozenset(listed.split())
