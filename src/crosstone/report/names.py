"""Finding a writer's own name in their review, however either of the two is spelt."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from crosstone.reviews.language import is_common_english

NAME_MASK = "[name removed]"

_TITLES = "mr|mrs|ms|miss|mx|dr|prof|sir|dame|rev|herr|frau|mme|mlle|sr|sra|sig|jr|family"
_PARTICLES = "van|von|de|der|den|del|da|di|du|la|le|bin|al|el|ter|dos|and|the"
_NO_NAME = re.compile(rf"{_TITLES}|{_PARTICLES}|\d+")
# Names that are words too, besides the common words that the reader knows.
_WORDS_TOO = frozenset(
    "amber april art august autumn baker bell berry bill bishop bob brook butler carol chase "  # noqa: SIM905
    "cherry chip cliff cook crystal daisy dawn drew faith fisher frank gene ginger grace grant "
    "hall harbour heather holly honey hope hunter iris ivy jack jasmine joy june king lane lily "
    "marina mark marsh max may miles olive pat pearl penny porter ray rob rod rose ruby sandy "
    "sky spring stone sue summer sunny violet walker will winter wood".split()
)
# A word ends at a capital too, because scrapers and user names leave spaces out.
_WORD = re.compile(r"[^\W_](?:(?<![a-z])[A-Z]|[^\W_A-Z])*")
_GAP = re.compile(r"[.,]? ?|[-'_]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UNSTROKED = str.maketrans("øłđ\u0131", "oldi")
_INTRODUCTION = re.compile(
    rf"(?:\b(?:(?:{_TITLES})\.?|dear|hi|hello|hey|name(?: is|'s)|regards|sincerely|signed|wishes)"
    r"[,:]? )$",
    re.I,
)
_SIGNATURE_START = re.compile(r"(?:[.!?,:)\n~\u2013\u2014-]|\b(?:from|by|thanks|love)) ?$", re.I)
_SIGNATURE_END = re.compile(r"[\W\d]{0,9}(?:x+\W*)?(?:$|\n)|,? (?:and|&) [A-Z]\w+\W*$| here\b")
_BEFORE_A_NOUN = re.compile(r"\b(?:the|an?|my|our|their|this|that|in|of|last|next|no) $", re.I)
_MID_SENTENCE = re.compile(r"(?:\b[a-z']+|I'm),? $")
_LOOK_BACK = 20
_SHORTEST, _SURELY_NO_WORD = 3, 6


@dataclass(frozen=True)
class _Name:
    words: frozenset[str]
    initials: frozenset[str]
    particles: frozenset[str]  # "van der" is part of the name only next to the rest of it
    literals: tuple[str, ...]  # what is a name even in the middle of a word


def without_name(text: str, cells: tuple[str, ...]) -> str:
    """Mask the name that these cells spell, and leave it where it is an ordinary word."""
    name = _parsed(cells)
    folded = _fold(text)
    for literal in name.literals:
        if literal in text.lower():
            text = re.sub(re.escape(literal), NAME_MASK, text, flags=re.I)
    for word in name.words:
        if word in folded and _may_stand_alone(word, text):
            return NAME_MASK.join(_masked(part, name) for part in text.split(NAME_MASK))
    return text


def _may_stand_alone(word: str, text: str) -> bool:
    """False if the word only occurs inside others, as "Al" does. It saves reading every word."""
    if not text.isascii():
        return True
    lower, start = text.lower(), -1
    while (start := lower.find(word, start + 1)) >= 0:
        end = start + len(word)
        starts_inside = text[start].islower() and text[start - 1 : start].isalpha()
        if not starts_inside and not text[end : end + 1].islower():
            return True
    return False


def _masked(text: str, name: _Name) -> str:
    kept, at = [], 0
    for run in _runs(text, name):
        if _is_name(run, name):
            kept.append(text[at : run[0].start()])
            at = run[-1].end()
    return NAME_MASK.join([*kept, text[at:]])


# The page masks 10,000 reviews at a time: their titles, their texts and then their quotes.
@lru_cache(maxsize=10_000)
def _parsed(cells: tuple[str, ...]) -> _Name:
    words, literals = set(), []
    for cell in cells:
        whole = unicodedata.normalize("NFC", cell).strip("@ ")
        for spelling in {whole, whole.translate(_SPELT_OUT)}:
            pieces = (*_WORD.findall(spelling), *spelling.split(), spelling)
            words |= {"".join(_WORD.findall(_fold(piece))) for piece in pieces}
            words |= {_fold(piece).rstrip("0123456789") for piece in _WORD.findall(spelling)}
        if len(whole) > 1 and _UNSPACED.match(whole):
            literals += [whole.lower(), whole.lower().replace(" ", "")]
        elif len(whole) >= _SURELY_NO_WORD and re.fullmatch(r"[^\W\d]\S*[\d_]\S*", whole):
            literals.append(whole.lower())
    particles = frozenset(words.intersection(_PARTICLES.split("|")) - {"and", "the"})
    words = {word for word in words if word and not _NO_NAME.fullmatch(word)}
    initials = frozenset(word[0] for word in words)
    longer = frozenset(word for word in words if word[1:])
    return _Name(longer, initials, particles, tuple(literals))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_UNSTROKED))
    return re.sub("[\u0300-\u036f]", "", letters)


def _runs(text: str, name: _Name) -> Iterator[list[re.Match[str]]]:
    """Each stretch of the name's words, initials and particles."""
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        folded = _fold(word[0])
        belongs = (
            folded in name.words
            or (folded in name.initials and _is_initial(word))
            or (folded in name.particles and _leads_to_name(word, name))
        )
        if run and not (belongs and _continues(run[-1], word)):
            yield run
            run = []
        if belongs:
            run.append(word)
    if run:
        yield run


def _leads_to_name(particle: re.Match[str], name: _Name) -> bool:
    following = _WORD.finditer(particle.string, particle.end(), particle.end() + 2 * _LOOK_BACK)
    folded = (_fold(word[0]) for word in following)
    return next((word for word in folded if word not in name.particles), "") in name.words


def _continues(last: re.Match[str], word: re.Match[str]) -> bool:
    gap = word.string[last.end() : word.start()]
    ends_sentence = gap == ". " and len(last[0]) > 1
    return not ends_sentence and _GAP.fullmatch(gap) is not None


def _is_initial(letter: re.Match[str]) -> bool:
    after = letter.string[letter.end() : letter.end() + 2]
    if letter[0] in "IA":
        return after[:1] in (".", "")
    return letter[0].isupper() or (after[:1] == "'" and letter[0] in "od")


def _is_name(run: list[re.Match[str]], name: _Name) -> bool:
    words = [word[0] for word in run if _fold(word[0]) in name.words]
    if not words:
        return False
    text, start, end = run[0].string, run[0].start(), run[-1].end()
    before = text[max(0, start - _LOOK_BACK) : start]
    rare = [word for word in words if not _is_ordinary(_fold(word))]
    is_capital = all(word[0].isupper() for word in words)
    is_noun = _BEFORE_A_NOUN.search(before)
    if len(run) > 1 and (is_capital or (len(rare) > 1 if is_noun else rare)):
        return True
    if (_INTRODUCTION.search(before) and (is_capital or rare)) or (
        _SIGNATURE_END.match(text, end)
        and (_SIGNATURE_START.search(before) or (not start and _fold(words[0]) in _WORDS_TOO))
    ):
        return True
    if rare and is_capital:
        return True
    if is_noun:
        return False
    if rare:
        return len(rare[0]) >= _SURELY_NO_WORD
    is_title_or_date = re.match(r" [A-Z\d]", text[end : end + 2])
    return words[0].istitle() and not is_title_or_date and bool(_MID_SENTENCE.search(before))


@lru_cache(maxsize=4096)
def _is_ordinary(word: str) -> bool:
    stems = (word.removesuffix(ending) for ending in ("s", "d", "ed", "r", "er", "ing"))
    is_common = is_common_english(word) or (
        len(word) >= _SURELY_NO_WORD and any(map(is_common_english, stems))
    )
    return len(word) < _SHORTEST or word in _WORDS_TOO or is_common
