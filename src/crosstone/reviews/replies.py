"""Taking an owner's reply off the review that a scraper has glued it to.

A reply starts at a site's heading, at a letter's greeting, or at a sentence from which on the
owner's phrases outweigh a guest's. In doubt the text stays whole, because a guest's complaint must
not be lost.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from crosstone.reviews import reply_phrases as phrases
from crosstone.reviews.limits import MAX_REVIEW_CHARS
from crosstone.reviews.words import slots, split_words, word_table

_BLOCK = 250
_NEAR_WORDS = 5
_WEIGHTS = {"surely": 2, "often": 1, "too": 1, "guest": -2}
_ENOUGH = 2
_LOOK_BACK = 100
_FIRST_LINES = 250
_DISTINCT_CHARS = 40

# A scraper may leave no space at the seam: "great staffThank you".
_WORD_START = r"(?:\b(?=\w)|(?-i:(?=[A-Z][a-z])))"
_NAME = r"(?:(?:mrs?|ms|mx|dr|sra?|sig|m|mme)\.? )?[\w'@-]{1,30}(?: [\w'-]{1,20}\.?){0,3}?"
_SENTENCE_BREAK = re.compile(r"""(?:^|[.!?。\uff01\n|][")]*|[:;]-?[()]| -|>>) ?$""")
_ADDRESSED = re.compile(r"(?<=[.!?])(?:[A-Z]|[a-z]+\d)\w{1,20}(?: [A-Z]\.?)?(?: - |, ?)$")
_SENTENCE_START = re.compile(r"(?:[.!?|] ?|\n)(?=[A-Z])")
_SEAM = re.compile(r"[a-z][.!?]+(?=[A-Z])")
_CUT_SHORT = re.compile(r" ?\.\.\. ?(?:(?:Read|Show) more|More)?$")
_JOINT = re.compile(r"(?:\s[-|>(\[\u2013\u2014]{1,3}){1,2}$|(?:[|【]|>>)$")
_AFTERWORD = re.compile(r"\b(?:UPDATE|EDIT|Update|Edit)(?:ED|ed|D|d)? ?(?:\d[\d./-]* ?)?:")


def without_replies(texts: Sequence[str], *, keep_whole: bool) -> list[str]:
    """Normalised texts without the replies in them. No text affects another.

    A text that is nothing but a reply becomes "", unless `keep_whole` is set.
    """
    kept = list(texts)
    for start in range(0, len(kept), _BLOCK):
        for row in _suspects(kept[start : start + _BLOCK]):
            text = kept[start + row]
            if len(text) <= MAX_REVIEW_CHARS:
                kept[start + row] = _own_words(text) or (text if keep_whole else "")
    return kept


def without_known_reply(text: str, reply: str) -> str:
    """A normalised text without the reply that another column holds, and without its heading."""
    if not reply:
        return text
    flat, reply = text.replace("\n", " "), reply.replace("\n", " ")
    at = flat.rfind(reply)
    if at < 0:
        at = flat.rfind(reply[:_DISTINCT_CHARS])
        if at < 0 or not reply.startswith(_CUT_SHORT.sub("", flat[at:])):
            return text
    before, after = text[:at], text[at + len(reply) :]
    # A guest may write "Thank you!" as well as the owner, so a short reply has to stand apart.
    if len(reply) < _DISTINCT_CHARS and (
        any(map(str.isalnum, after)) or (before and not _opens_sentence(text, at))
    ):
        return text
    for heading in _headings().finditer(before, max(0, at - 2 * _LOOK_BACK)):
        if heading.end() == at and _opens_sentence(before, heading.start()):
            before = before[: heading.start()]
    return _rejoined(before, after)


def _suspects(texts: list[str]) -> list[int]:
    """The few texts that are worth searching. numpy rules out the rest cheaply."""
    words = split_words(texts)
    leading, following = _trigger_tables()
    bits = leading.take(slots(words.keys))
    at = np.flatnonzero(bits != 0)
    rows = np.searchsorted(words.edges, at, side="right") - 1
    after = at[:, None] + np.arange(1, _NEAR_WORDS + 1)
    partners = following[slots(words.keys.take(after, mode="clip"))] & bits[at, None]
    partners[after >= words.edges[rows + 1, None]] = 0
    triggers = np.bitwise_or.reduce(partners, axis=1)
    found = set(rows[triggers >> len(phrases.HEADING_TRIGGERS) > 0].tolist())
    for row in set(rows[triggers > 0].tolist()) - found:
        if _find_headings(texts[row][:MAX_REVIEW_CHARS]):
            found.add(row)
    unspaced = _pattern(phrases.UNSPACED_HEADING, flags=0)
    found.update(i for i, text in enumerate(texts) if not text.isascii() and unspaced.search(text))
    return sorted(found)


def _own_words(text: str) -> str:
    """Each part that the guest added later, as in "UPDATE: ...", may have a reply of its own."""
    edges = [0, *(match.start() for match in _AFTERWORD.finditer(text)), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    starts = [_reply_start(part) for part in parts]
    if all(start is None for start in starts):
        return text
    return _rejoined(*(part[:start] for part, start in zip(parts, starts, strict=True)))


def _rejoined(*parts: str) -> str:
    return " ".join(filter(None, (_JOINT.sub("", part.strip()) for part in parts)))


class _Cues:
    """The telling phrases of a text, each with how much it speaks for the owner."""

    def __init__(self, text: str) -> None:
        found = [(match.start(), str(match.lastgroup)) for match in _voices().finditer(text)]
        self.openers = [place for place, kind in found if kind in ("surely", "often")]
        self.owners = [place for place, kind in found if kind != "guest"]
        self.sure = [place for place, kind in found if kind == "surely"]
        self._places = [place for place, _ in found]
        self._totals = list(accumulate((_WEIGHTS[kind] for _, kind in found), initial=0))

    def weight(self, start: int, end: int) -> int:
        first, last = bisect_left(self._places, start), bisect_left(self._places, end)
        return self._totals[last] - self._totals[first]


def _reply_start(text: str) -> int | None:
    cues, end = _Cues(text), len(text)
    for heading in reversed(_find_headings(text)):
        if _heads_reply(heading, end, cues.weight(heading.end(), end)):
            end = heading.start()
    greetings = _find_greetings(text[:end])
    signs = _openings(text[:end], cues, greetings)
    signs = _unquoted(text, signs | _letter_openings(text[:end], cues, greetings, signs), cues)
    weights = {start: sign + cues.weight(start, end) for start, sign in signs.items()}
    best = max(weights, key=weights.__getitem__, default=None)
    if best is not None and weights[best] >= _ENOUGH:
        end = _back_to_seam(text, best, cues)
    return end if end < len(text) else None


def _find_headings(text: str) -> list[re.Match[str]]:
    """The pattern is slow, so it is tried only around the words that a heading must hold."""
    found, tried = [], 0
    for stem in _pattern(phrases.HEADING_STEMS, flags=0).finditer(_lower(text)):
        since, tried = max(tried, stem.start() - _LOOK_BACK), max(tried, stem.end())
        for word in _pattern(rf"{_WORD_START}|[^\0-\u2fff]").finditer(text, since, stem.end()):
            if heading := _headings().match(text, word.start()):
                found.append(heading)
                tried = heading.end()
                break
    return found


def _find_greetings(text: str) -> list[re.Match[str]]:
    words = _pattern(phrases.GREETING, flags=0).finditer(_lower(text))
    return [greeting for word in words if (greeting := _greetings().match(text, word.start()))]


def _lower(text: str) -> str:
    """Lower case, which is faster to search. "İ" would grow and shift every place after it."""
    return text.replace("İ", "I").lower()


def _heads_reply(heading: re.Match[str], reply_end: int, weight: int) -> bool:
    """A guest too may write "Management response: none", or "I asked. Acme replied: No"."""
    text, (start, end) = heading.string, heading.span()
    if not _opens_sentence(text, start) or _pattern(phrases.REPORTED).match(text, end):
        return False
    is_capital = text[end : end + 1].isupper()
    has_phrases = weight > 0 and bool(heading["colon"] or is_capital)
    if heading["loose"] or not (heading["colon"] or heading["date"]):
        return has_phrases
    was_asked = _pattern(phrases.ASKED).search(text, max(0, start - _LOOK_BACK), start)
    body = text[end : min(reply_end, end + _FIRST_LINES)]
    is_story = bool(was_asked) or _has(phrases.CUSTOMER, body)
    if not (heading["named"] or heading["narrated"]):
        is_site_like = is_capital or heading["date"] or weight > 0 or not is_story
        return weight > _WEIGHTS["guest"] and bool(is_site_like)
    if heading["date"] and not was_asked:
        return has_phrases or (is_capital and weight >= 0)
    if heading["narrated"]:
        if was_asked or not _stands_apart(text, start):
            return False
        is_story = is_story or not (_has(phrases.WE, body) or _has(phrases.YOU, body))
    return has_phrases or (is_capital and weight >= 0 and not is_story)


def _letter_openings(
    text: str, cues: _Cues, greetings: list[re.Match[str]], openings: dict[int, int]
) -> dict[int, int]:
    """Where a business's letter follows the review, known by its form whatever its phrases."""
    sign_off = _pattern(phrases.SIGN_OFF).search(text, max(0, len(text) - 2 * _LOOK_BACK))
    for greeting in greetings:
        start = greeting.start()
        if sign_off and greeting is greetings[-1] and _opens_sentence(text, start):
            # With no review before it, the letter may be a customer's who signs with their job.
            return {start: _ENOUGH} if start else {}
        if start and _stands_apart(text, start) and _greets_customer(greeting, cues):
            return {start: _ENOUGH}
    if not sign_off:
        return {}
    if openings:
        return {start: sign + 1 for start, sign in openings.items()}
    # With no greeting, only the last sentences that tell of a remedy are surely the owner's.
    start = end = sign_off.start()
    for sentence in reversed(list(_SENTENCE_START.finditer(text, 0, end))):
        words = text[sentence.end() : start]
        if not _has(phrases.REMEDY, words) or _has(phrases.CUSTOMER, words):
            break
        start = sentence.end()
    return {start: _ENOUGH} if start < end else {}


def _greets_customer(greeting: re.Match[str], cues: _Cues) -> bool:
    """A guest too may greet someone: "Dear Hilton, we need sleep", "Hi Jo, we loved your flat"."""
    body = greeting.string[greeting.end() : greeting.end() + _FIRST_LINES]
    if _has(phrases.CUSTOMER, body) or not greeting[0].rstrip().endswith((",", "!", ":")):
        return False
    first_sentence = _SENTENCE_START.split(body, maxsplit=1)[0]
    pronouns = _has(phrases.WE, first_sentence), _has(phrases.YOU, first_sentence)
    has_phrase = cues.weight(greeting.end(), greeting.end() + len(first_sentence)) > 0
    return has_phrase or (any(pronouns) if _has(phrases.TITLE, greeting[0]) else all(pronouns))


def _has(source: str, text: str) -> bool:
    return _pattern(source).search(text) is not None


def _openings(text: str, cues: _Cues, greetings: list[re.Match[str]]) -> dict[int, int]:
    """Where a reply could start, and 1 where a greeting or a seam is a further sign of one."""
    starts = (_sentence_opened(text, place) for place in cues.openers if place < len(text))
    signs = {start: int(_is_seam(text, start)) for start in starts if start is not None}
    for greeting in greetings if cues.owners else ():
        start, end = greeting.span()
        if not _opens_sentence(text, start):
            continue
        opener = _first_after(cues.openers, end)
        if _is_seam(text, start):
            if opener or _first_after(cues.owners, end):
                signs[start] = int(bool(opener))
        # Neither "I loved Dear John." nor "Dear Hilton, it stank." may go with a later reply.
        elif (
            opener
            and not re.search(r"[a-z]{3}[.!?]", text[end:opener])
            and (_follows_break(text, start) or text[end - 1] in ",:")
        ):
            signs[start] = 1
    return signs


def _first_after(places: list[int], start: int) -> int | None:
    at = bisect_left(places, start)
    return places[at] if at < len(places) and places[at] < start + _FIRST_LINES else None


def _back_to_seam(text: str, start: int, cues: _Cues) -> int:
    """A reply may open with a sentence that tells less, which then follows the last seam."""
    seams = [seam.end() for seam in _SEAM.finditer(text, max(0, start - _FIRST_LINES), start)]
    if _is_seam(text, start) or not seams or not re.search(r"\byour?\b", text[seams[-1] : start]):
        return start
    return seams[-1] if cues.weight(seams[-1], start) > 0 else start


def _sentence_opened(text: str, place: int) -> int | None:
    """The start of the sentence that a phrase opens, with any "Wow," or "Sam R -" before it."""
    since = max(0, place - _LOOK_BACK)
    lead = _pattern(rf"{_WORD_START}(?:{phrases.LEAD_IN}[,!]? ){{1,3}}$").search(text, since, place)
    start = lead.start() if lead else place
    if addressed := _ADDRESSED.search(text, since, start):
        return addressed.start()
    return start if _opens_sentence(text, start) else None


def _opens_sentence(text: str, start: int) -> bool:
    is_capital = text[start].isupper() and not text.startswith(("I ", "I'"), start)
    is_unspaced = text[start].isalpha() and not text[start].islower() and not text[start].isascii()
    return is_capital or is_unspaced or _follows_break(text, start)


def _follows_break(text: str, start: int) -> bool:
    return _SENTENCE_BREAK.search(text, max(0, start - _LOOK_BACK), start) is not None


def _stands_apart(text: str, start: int) -> bool:
    return _follows_break(text, start) or _is_seam(text, start)


def _is_seam(text: str, start: int) -> bool:
    return start > 0 and not text[start - 1].isspace()


def _unquoted(text: str, signs: dict[int, int], cues: _Cues) -> dict[int, int]:
    """The openings, in order, that are not part of something that the guest quotes."""
    marks = [mark.start() for mark in re.finditer('"', text)]
    after_letter = bool(signs and _pattern(phrases.PASTED_LETTER).search(text))
    kept = {}
    for start in sorted(signs):
        earlier = bisect_left(marks, start)
        if earlier % 2 and earlier < len(marks):
            continue
        if _pattern(phrases.QUOTING).search(text, max(0, start - _LOOK_BACK), start):
            after_letter = True
        # A pasted letter has no visible end, so only the clearest signs end it.
        elif not after_letter or (signs[start] and _first_after(cues.sure, start) is not None):
            kept[start] = signs[start]
    return kept


@cache
def _pattern(source: str, flags: int = re.IGNORECASE) -> re.Pattern[str]:
    """Compiled at first use, since most runs of a few texts need none."""
    return re.compile(source, flags)


@cache
def _voices() -> re.Pattern[str]:
    kinds = {
        "surely": phrases.OWNER_SURELY,
        "often": phrases.OWNER_OFTEN,
        "too": phrases.OWNER_TOO,
        "guest": phrases.GUEST,
    }
    groups = "|".join(f"(?P<{kind}>{'|'.join(sources)})" for kind, sources in kinds.items())
    return _pattern(f"{_WORD_START}(?:{groups})")


@cache
def _headings() -> re.Pattern[str]:
    return _pattern(
        rf"(?:{_WORD_START}(?:(?:{phrases.HEADING})(?= ?:|\n|{phrases.DATE})"
        rf"|(?P<named>{phrases.NAMED_HEADING})|(?P<narrated>{phrases.NARRATED_HEADING})"
        rf"|{phrases.HEADING}|(?P<loose>{phrases.LOOSE_HEADING}))"
        rf"|{phrases.UNSPACED_HEADING})"
        rf"(?P<date>{phrases.DATE})?"
        r"(?:(?P<colon>\)? ?[:\uff1a\n\]】])| [-\u2013\u2014] |,)?\s?"
    )


@cache
def _greetings() -> re.Pattern[str]:
    return _pattern(
        rf"{_WORD_START}(?:{phrases.GREETING})(?:,? (?!{phrases.NOT_A_GUEST}){_NAME}"
        r"(?: ?[,:!.\n-]|(?-i:(?=[A-Z][a-z ]))(?<! )| (?=thank|we\b))|[,!])"
    )


@cache
def _trigger_tables() -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """For the leading and the following words, a bit for each trigger that lists the word."""
    leading, following = zip(*phrases.HEADING_TRIGGERS, *phrases.TRIGGERS, strict=True)
    any_word = sum(1 << bit for bit, listed in enumerate(following) if not listed)
    return word_table(*leading), word_table(*following) | np.uint16(any_word)
