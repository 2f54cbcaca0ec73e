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

# Small blocks stay in the processor's cache.
_BLOCK = 1_000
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


class Openings:
    """The starts of cleaned texts, which tell their languages, and how familiar each is."""

    def __init__(self, texts: Sequence[str]) -> None:
        # A name that signs a short review says nothing about its language.
        self.texts = [
            _SIGNATURE.sub("", text) if len(text) < _SIGNED_CHARS else text[:_OPENING_CHARS]
            for text in texts
        ]
        self.familiar = familiar_share(self.texts)

    def languages(self) -> list[str]:
        plain = (self.familiar >= _PLAINLY_ENGLISH).tolist()
        # Chinese or Thai around one English word has few words, but many bytes.
        return [
            ENGLISH if is_plain and len(text.encode()) <= 1.25 * len(text) else _detect(text)
            for text, is_plain in zip(self.texts, plain, strict=True)
        ]


def detect_languages(texts: Sequence[str]) -> list[str]:
    """An ISO 639 code for each cleaned text, whatever else is in the list."""
    return Openings(texts).languages()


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
    def of(cls, openings: Openings, languages: Sequence[str]) -> Self:
        short, unrecognised, guess = np.zeros((3, len(languages)), bool)
        for row in np.flatnonzero(openings.familiar < _MOSTLY_UNFAMILIAR).tolist():
            prose, language = _prose(openings.texts[row]), languages[row]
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


def familiar_share(texts: Sequence[str]) -> NDArray[np.float64]:
    """About how much of each text is common English words."""
    shares = np.empty(len(texts))
    for start in range(0, len(texts), _BLOCK):
        words = split_words(texts[start : start + _BLOCK])
        familiar = np.flatnonzero(_is_english().take(slots(words.keys)))
        counts = np.diff(np.searchsorted(familiar, words.edges))
        shares[start : start + _BLOCK] = counts / (words.counts + 0.5)
    return shares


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
def _is_english() -> NDArray[np.bool_]:
    """One unfamiliar word in 700 passes for a familiar one."""
    return word_table(" ".join(_common_words())).astype(bool)


@cache
def _common_words() -> frozenset[str]:
    listed = (files("crosstone.reviews") / "english.txt").read_text(encoding="utf-8")
    return frozenset(listed.split())
