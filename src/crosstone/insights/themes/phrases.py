"""The stretches of a clause that could stand alone as a name."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from crosstone.insights.themes.words import UNSPACED, words_of


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BREAK = re.compile(
    r"(?i)https?:\S*|[@#]\w+|[^\w\s'-]+|\s-+\s|\S*\d\S*|\b(?:but|because|when(?:ever)?|which|while"
    r"|if|since|so that|although|though|unless|until|then|where(?=\s(?:i|we|you|it)\b))\b"
)
_INTENSIFIERS = _listed(
    "very really so just quite pretty extremely absolutely totally completely super incredibly "
    "rather somewhat slightly also even actually literally simply please pls plz such definitely "
    "already finally still way hey hi oh"
)
# Curly, or with spaces round it or in its place, as some exports have it.
_APOSTROPHE = re.compile(r"(?i)(?: (n))?(?: ?['\u2019] ?|(?<=\w) )(?=(?:t|s|ve|m|re|ll|d)\b(?!-))")
_HEDGE = re.compile(r"(?i)\b(?:a (?:little bit|little|bit|tad)|kind of|sort of)\b(?= \w)(?! of)")
_DETERMINERS = _listed("the a an my our your ur their his her its this these those some any")
_PEOPLE = _listed("i we you they he she it i'm i've i'd we're we've it's they're you're u im there")
_COPULAS = _listed("is are was were am be been being")
_HELPERS = _listed("have has had do does did will would could should can may might get got")
#: A phrase is whole without what follows one of these.
_ADJUNCTS = _listed(
    "in on at for with from by after before during and or so either anymore again every all "
    "today now here"
)
_LINKS = _listed("of to about as into than that")
_PARTICLES = _listed("up out off down back away over through")
_ASKING = _listed(
    "why how what where who when which while if but because then me us them him one like more "
    "most only"
)
_REPORTING = _listed("think thought feel felt find found said told ever")
_NEGATION = re.compile(
    r"no|not|never|nothing|none|zero|without|cannot|unable|hardly|barely|lack\w*|stopp?(?:ed|s)"
    r"|\w+n't|(?:do|does|did|ca|wo|is|was|[cw]ould|has|have|were|are)nt?"
)
_ABSENCE = re.compile(
    r"\b(?:no|zero|without|lack\w*(?: of)?|(?:\w+n'?t|not|never) "
    r"(?:even )?(?:ha(?:ve|d)|get|got|offer\w*|provide\w*|any))"
    r"(?: (?:an?|any|the|my|our))?((?: [\w-]+){1,2})"
)
_OPENERS = _DETERMINERS | _PEOPLE | _COPULAS | _HELPERS | _ADJUNCTS | _LINKS | _ASKING
_OPENERS |= _REPORTING
_LITTLE_WORDS = _OPENERS | _INTENSIFIERS | _PARTICLES | {"too"}
_BEFORE_A_PHRASE = _OPENERS - _ADJUNCTS - _LINKS | {"and", "that"}
_AFTER_A_PHRASE = _ADJUNCTS | _PEOPLE
_UNFINISHED = _listed("keep keeps kept let make makes made much many always seem seems seemed")
_MOST_WORDS, _MOST_UNSPACED = 6, 14


class Phrase(NamedTuple):
    text: str
    #: How many of its two ends fall in the middle of what was written.
    cuts: int


@lru_cache(maxsize=50_000)
def is_little(word: str) -> bool:
    """Whether it is an English word of grammar."""
    return word in _LITTLE_WORDS or bool(_NEGATION.fullmatch(word))


@lru_cache(maxsize=50_000)
def is_specific(word: str) -> bool:
    """Whether an English word could tell one topic from another."""
    return len(word) > 1 and not is_little(word) and word not in _generic_words()


@cache
def _generic_words() -> frozenset[str]:
    """Those of bare verdicts, and of talk about anything at all."""
    return _listed((files(__package__) / "generic.txt").read_text(encoding="utf-8"))


def said_to_be_absent(text: str) -> list[str]:
    """The words for what an English text says there is none of, as in "no hot water"."""
    found = " ".join(_ABSENCE.findall(with_apostrophes(text).lower()))
    return [word for word in words_of(found) if is_specific(word)]


def with_apostrophes(text: str) -> str:
    return _APOSTROPHE.sub(r"\1'", text)


def phrases(clause: str, is_foreign: bool) -> Iterator[Phrase]:
    for piece in _BREAK.split(clause if is_foreign else _HEDGE.sub("", with_apostrophes(clause))):
        words = words_of(piece)
        if not is_foreign:
            yield from _english([w for w in map(str.lower, words) if w not in _INTENSIFIERS])
        # Without a language's grammar, any cut could lose a "not".
        elif UNSPACED.search(piece):
            yield from (Phrase(word, 0) for word in words if 1 < len(word) <= _MOST_UNSPACED)
        elif 1 < len(words) <= _MOST_WORDS and 2 * len(piece) > len(clause):
            yield Phrase(" ".join(words), 0)


def _english(words: list[str]) -> Iterator[Phrase]:
    for start, first in enumerate(words):
        before = words[start - 1] if start else None
        if before and _NEGATION.fullmatch(before):
            return
        if first in _OPENERS or first in _PARTICLES or first.startswith("seem"):
            continue
        # "Shower was cold" is no name in "the water in the shower was cold".
        earlier = [word for word in words[:start] if word not in _DETERMINERS]
        opens = not earlier or earlier[-1] in _BEFORE_A_PHRASE
        for end in range(start + 2, min(len(words), start + _MOST_WORDS) + 1):
            last, after = words[end - 1], words[end : end + 1]
            if last in _PEOPLE or last in _ASKING or (last in ("and", "or") and end > start + 2):
                break
            closes = not after or after[0] in _AFTER_A_PHRASE
            is_unfinished = last in _UNFINISHED or (words[end - 2] in _DETERMINERS and not closes)
            is_an_end = (last in _PARTICLES or not is_little(last)) and not is_unfinished
            if is_an_end and len(set(words[start:end])) == end - start:
                yield Phrase(" ".join(words[start:end]), (not opens) + (not closes))
