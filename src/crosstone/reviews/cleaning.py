"""The one normalisation that every text gets before it is scored."""

import html
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from crosstone.reviews.limits import MAX_REVIEW_CHARS

__all__ = ["MAX_REVIEW_CHARS", "clean_texts"]

_BLOCK = 1_000
_ROUNDS = 5
_KEPT_REPEATS = 3
_KEPT_DIGITS = 12

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")
# Only formatting tags go: "<3" and "<sarcasm>" are the reviewer's words.
_ATTRIBUTES = r"(?:\s[^<>=]{0,40}=[^<>]{0,1000})?\s?/?>"
_BREAK_TAG = re.compile(rf"</?(?:br|p|div|li|ul|ol|h[1-6]|hr|tr|blockquote){_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|small|td|table){_ATTRIBUTES}", re.I)
_MOJIBAKE = re.compile(
    "[\xc2\xc3\xd0\xd1][\x80-\xbf\u0152-\u2122]|\xe2[\x80\u20ac]|\xf0[\x9f\u0178]"
)
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufeff\ufffd]"
)
_PLAIN_FORMS = (
    *((curly, "'") for curly in "\u2018\u2019\u201a\u201b\u02bc\xb4"),
    *((curly, '"') for curly in "\u201c\u201d\u201e\u201f"),
    ("\u2026", "..."),
)
_RUN = re.compile(rf"(.)\1{{{_KEPT_REPEATS},}}+")


def clean_texts(texts: Iterable[object]) -> list[str]:
    """Normalise markup, quotes, white space, control characters and runs of one character.

    A line break stays, as one "\\n", because it often ends a sentence. None and NaN give "".
    Cleaning twice changes nothing, and no text affects another.
    """
    cleaned = [_tidy(text if isinstance(text, str) else _as_text(text)) for text in texts]
    for start in range(0, len(cleaned), _BLOCK):
        for row in _rows_with_runs(cleaned[start : start + _BLOCK]):
            cleaned[start + row] = _tidy(cleaned[start + row], cut_runs=True)
    return cleaned


def _as_text(value: object) -> str:
    text = str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def _tidy(text: str, *, cut_runs: bool = False) -> str:
    """Repeat `_tidy_once` while one change can uncover another, as in "&lt;br&gt;"."""
    for _ in range(_ROUNDS):
        before = text
        text = _tidy_once(_RUN.sub(_shorten, text) if cut_runs else text)
        if text == before or (text.isascii() and "&" not in text and "<" not in text):
            return text
    # Markup nested this deep is no review, and unwrapping all of it would take quadratic time.
    return _tidy(_MOJIBAKE.sub(" ", re.sub("[&<]", " ", text)), cut_runs=cut_runs)


def _tidy_once(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), text)
    if "<" in text:
        text = _INLINE_TAG.sub("", _BREAK_TAG.sub("\n", text))
    if not text.isascii():
        text = _plain_unicode(text)
    if text.isprintable():
        while "  " in text:
            text = text.replace("  ", " ")
        return text.strip()
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).splitlines())
    return "\n".join(filter(None, lines))


def _plain_unicode(text: str) -> str:
    if _MOJIBAKE.search(text):
        import ftfy

        # A spreadsheet that opened UTF-8 as Windows-1252 has garbled every apostrophe and emoji.
        text = ftfy.fix_encoding(text)
    for fancy, plain in _PLAIN_FORMS:
        text = text.replace(fancy, plain)
    return unicodedata.normalize("NFC", text.replace("\ufffd", ""))


def _shorten(run: re.Match[str]) -> str:
    return run[0][: _KEPT_DIGITS if run[1].isdigit() else _KEPT_REPEATS]


def _rows_with_runs(texts: list[str]) -> list[int]:
    """Find the texts that repeat a character. numpy does so ten times faster than `_RUN`."""
    points = np.frombuffer("\0".join(texts).encode("utf-32-le"), dtype=np.uint32)
    same = points[1:] == points[:-1]
    starts = np.flatnonzero(same[2:] & same[1:-1] & same[:-2])
    if not starts.size:
        return []
    ends = np.cumsum([len(text) + 1 for text in texts])
    return sorted(set(np.searchsorted(ends, starts, side="right").tolist()))
