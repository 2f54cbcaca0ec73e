"""The one normalisation that every text gets before it is scored."""

import html
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from crosstone.reviews import threads
from crosstone.reviews.replies import without_replies

_BLOCK = 250
_ROUNDS = 5
_KEPT_REPEATS = 3
_KEPT_DIGITS = 12
_MARKUP = "&<_["
_ANY_MARKUP = re.compile(f"[{re.escape(_MARKUP)}]")

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")
# Only formatting tags go: "<3" and "<sarcasm>" are the reviewer's words.
_ATTRIBUTES = r"(?:\s[^<>=]{0,40}=[^<>]{0,1000})?\s?/?>"
_BREAK_TAG = re.compile(rf"</?(?:br|p|div|li|ul|ol|h[1-6]|hr|tr){_ATTRIBUTES}", re.I)
_INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|strong|span|font|small|td|table){_ATTRIBUTES}", re.I)
_BB_BREAK = re.compile(r"\[/?(?:h[1-6]|o?list|\*|hr|tr|table|p)(?:=[^\[\]]{0,40})?\]", re.I)
_BB_INLINE = re.compile(
    r"\[(img|attach|video)\b[^\[\]]{0,80}\][^\[\]]{0,500}\[/\1\]|\[/?(?:[bius]|url|color|size"
    r"|font|center|spoiler|strike|code|noparse|t[dh]|user)(?:=[^\[\]]{0,500})?\]",
    re.I,
)
_MOJIBAKE = re.compile(
    "[\xc2\xc3\xce-\xd1\xd7-\xd9][\x80-\xbf\u0152-\u2122]|\xe2[\x80\u20ac]|\xf0[\x9f\u0178]"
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
    """Normalise each text, and leave out quoted mail, a signature and an owner's reply."""
    return own_words(normalise(texts), keep_whole=True)


def own_words(texts: list[str], *, keep_whole: bool) -> list[str]:
    """What the writers of normalised texts said. Only `keep_whole` keeps a bare owner's reply."""
    texts = threads.without_threads(texts, threads.without_earlier_mail)
    # An owner's letter is known by its signature, which therefore goes last.
    texts = without_replies(texts, keep_whole=keep_whole)
    return threads.without_threads(texts, threads.without_signature)


def normalise(texts: Iterable[object]) -> list[str]:
    """Normalise markup, quotes, white space, control characters and runs of one character.

    A line break stays, as one "\\n", because it often ends a sentence. None and NaN give "".
    Cleaning twice changes nothing, and no text affects another.
    """
    cleaned = [text if isinstance(text, str) else _as_text(text) for text in texts]
    for start in range(0, len(cleaned), _BLOCK):
        block = cleaned[start : start + _BLOCK] = _single_spaced(cleaned[start : start + _BLOCK])
        rows = [start + row for row in _untidy_rows(block)]
        for row in rows:
            cleaned[row] = _tidy(cleaned[row])
        for row in (rows[i] for i in _rows_with_runs([cleaned[row] for row in rows])):
            cleaned[row] = _tidy(cleaned[row], cut_runs=True)
    return cleaned


def _as_text(value: object) -> str:
    text = str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def _tidy(text: str, *, cut_runs: bool = False) -> str:
    """Repeat `_tidy_once` while one change can uncover another, as in "&lt;br&gt;"."""
    for _ in range(_ROUNDS):
        before = text
        text = _tidy_once(_RUN.sub(_shorten, text) if cut_runs else text)
        if text == before or (text.isascii() and not any(mark in text for mark in _MARKUP)):
            return text
    # Markup nested this deep is no review, and unwrapping all of it would take quadratic time.
    return _tidy(_MOJIBAKE.sub(" ", _ANY_MARKUP.sub(" ", text)), cut_runs=cut_runs)


def _tidy_once(text: str) -> str:
    if "&" in text:
        text = _ENTITY.sub(lambda match: html.unescape(f"&{match[1]};"), text)
    text = text.replace("_x000D_", "\n")  # how Excel files spell a carriage return
    if "<" in text:
        text = _INLINE_TAG.sub("", _BREAK_TAG.sub("\n", threads.without_quote_tags(text)))
    if "[" in text and ("[/" in text or "[*]" in text):  # "[I]t is" quotes a book
        text = _BB_INLINE.sub("", _BB_BREAK.sub("\n", threads.without_quote_tags(text)))
    if not text.isascii():
        text = _plain_unicode(text)
    text = text.replace("\r\n", "\n")
    if text.replace("\n", "").isprintable():
        while "  " in text:
            text = text.replace("  ", " ")
        return "\n".join(filter(None, map(str.strip, text.split("\n"))))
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


def _single_spaced(texts: list[str]) -> list[str]:
    """Most of what needs cleaning, in bulk. Beside a garbled accent two spaces mean something."""
    plain = "\x80".join(["", *filter(str.isascii, texts)])
    chars = np.frombuffer(plain.encode("latin-1"), np.uint8)
    is_other = chars != ord(" ")
    tidied = iter(chars[1:][is_other[1:] | is_other[:-1]].tobytes().decode("latin-1").split("\x80"))
    return [next(tidied) if text.isascii() else text for text in texts]


def _untidy_rows(texts: list[str]) -> list[int]:
    """The texts that cleaning might change. numpy rules out the rest at a fraction of the cost."""
    chars = np.frombuffer(f" {' '.join(texts)} ".encode("ascii", "replace"), dtype=np.uint8)
    chars, before = chars[1:], chars[:-1]
    marks = (chars < ord(" ")) | (chars > ord("~"))
    for mark in _MARKUP:
        marks |= chars == ord(mark)
    marks |= (chars == ord(" ")) & (before == ord(" "))
    marks[:-_KEPT_REPEATS] |= _run_starts(chars)
    return sorted(
        _rows_at(marks, texts) | {i for i, text in enumerate(texts) if not text.isascii()}
    )


def _rows_with_runs(texts: list[str]) -> set[int]:
    chars = np.frombuffer(" ".join(texts).encode("utf-32-le"), dtype=np.uint32)
    return _rows_at(_run_starts(chars), texts)


def _run_starts(chars: NDArray[np.unsignedinteger]) -> NDArray[np.bool_]:
    same: NDArray[np.bool_] = chars[1:] == chars[:-1]
    return same[2:] & same[1:-1] & same[:-2]


def _rows_at(marks: NDArray[np.bool_], texts: list[str]) -> set[int]:
    """The texts in which marks fall, where one character follows each text."""
    if not marks.any():
        return set()
    ends = np.cumsum([len(text) + 1 for text in texts])
    return set(np.searchsorted(ends, np.flatnonzero(marks), side="right").tolist())
