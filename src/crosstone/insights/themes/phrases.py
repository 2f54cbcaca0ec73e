"""The stretches of a clause that could stand alone as a name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crosstone.insights.themes.words import UNSPACED, WORD


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_BREAK = re.compile(
    r"(?i)[^\w\s'-]+|\s-+\s|\S*\d\S*|\b(?:but|because|when(?:ever)?|which|while|if|since|so that"
    r"|although|though|unless|until|then|where(?=\s(?:i|we|you|it)\b))\b"
)
_FILLERS = _listed(
    "the a an my our your their his her its this these those very really so just quite pretty "
    "extremely absolutely totally completely super incredibly rather somewhat slightly bit also "
    "even actually literally simply please pls plz some ur such definitely"
)
_PEOPLE = _listed("i we you they he she it i'm i've i'd we're we've it's they're you're u im there")
_COPULAS = _listed("is are was were am be been being")
_HELPERS = _listed("have has had do does did will would could should can may might get got to")
_LINKS = _listed("of in on at for with from by about as into than after before during and or that")
_ASKING = _listed("why how what where who me us them him like all any more most only way")
_NEGATION = re.compile(
    r"no|not|never|nothing|none|zero|without|cannot|unable|hardly|barely|lack\w*|stopp?\w*"
    r"|\w+n't|(?:do|does|did|ca|wo|is|was|could)nt"
)
#: English words that say nothing about a topic.
LITTLE_WORDS = (
    _FILLERS | _PEOPLE | _COPULAS | _HELPERS | _LINKS | _ASKING | _listed("too still now")
)
_UNFINISHED = _listed("keep keeps kept need needs want wants let make makes much many always every")
_MOST_WORDS, _MOST_FOREIGN_WORDS, _MOST_UNSPACED = 5, 6, 14


class Phrase(NamedTuple):
    text: str
    #: How many of its two ends fall in the middle of what was written.
    cuts: int


def is_little(word: str) -> bool:
    return word in LITTLE_WORDS or bool(_NEGATION.fullmatch(word))


def phrases(clause: str, is_foreign: bool) -> Iterator[Phrase]:
    for piece in _BREAK.split(clause.replace("\u2019", "'")):
        words = re.findall(WORD, piece)
        if not is_foreign:
            yield from _english([w for w in map(str.lower, words) if w not in _FILLERS])
        # Without a language's grammar, any cut could lose a "not".
        elif UNSPACED.search(piece):
            yield from (Phrase(word, 0) for word in words if 1 < len(word) <= _MOST_UNSPACED)
        elif 1 < len(words) <= _MOST_FOREIGN_WORDS:
            yield Phrase(" ".join(words), 0)


def _english(words: list[str]) -> Iterator[Phrase]:
    for start, first in enumerate(words):
        if start and _NEGATION.fullmatch(words[start - 1]):
            return
        if first in LITTLE_WORDS and first != "too":
            continue
        opens = start == 0 or words[start - 1] in LITTLE_WORDS
        for end in range(start + 2, len(words) + 1):
            kept = [word for word in words[start:end] if word not in _COPULAS]
            last, after = words[end - 1], words[end : end + 1]
            if len(kept) > _MOST_WORDS or last in _PEOPLE - {"it"}:
                break
            if len(kept) > 1 and not is_little(last) and last not in _UNFINISHED:
                closes = not after or after[0] in _LINKS | _PEOPLE
                yield Phrase(" ".join(kept), (not opens) + (not closes))
