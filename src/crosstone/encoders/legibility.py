"""The spelling that the pretrained models read best, and the texts that they can't make out."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from crosstone.arrays import Bools, Ints
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.reviews.language import familiar_share

_PICTURE = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]")
_LETTERS = re.compile("[a-z]+")
_SHORT = 300


def spelled_out(texts: Iterable[str]) -> list[str]:
    """Emoji as their names, and shouting in lower case: the tokenizers know neither."""
    return [_spell_out(text) for text in texts]


def _spell_out(text: str) -> str:
    if not text.isascii() and _PICTURE.search(text):
        text = " ".join(spelled_with_origins(text)[0].split())
    return text.lower() if text.isupper() else text


def spelled_with_origins(text: str) -> tuple[str, Ints]:
    """Emoji as their names, and for each character and the end, its position in `text`."""
    if text.isascii() or not _PICTURE.search(text):
        return text, np.arange(len(text) + 1)
    import emoji

    pieces = list(text)
    for found in emoji.emoji_list(text):
        start, end = found["match_start"], found["match_end"]
        name = _emoji_words(emoji.demojize(found["emoji"]))
        pieces[start:end] = [name] + [""] * (end - start - 1)
    return "".join(pieces), np.repeat(np.arange(len(text) + 1), [*map(len, pieces), 1])


def _emoji_words(code: str) -> str:
    name = re.sub("_[a-z-]+_skin_tone|:", "", code)
    # Faces and hands are named for their feeling, but hearts only for their look.
    if "heart" in name and "broken" not in name:
        name = "love it"
    return f" ({name.replace('_', ' ')}) "


def garbled(texts: Sequence[str], encoder: FrozenEncoder) -> Bools:
    """Short ASCII texts with no familiar word, which the tokenizer breaks into bits."""
    found = np.zeros(len(texts), bool)
    short = np.array([i for i, t in enumerate(texts) if len(t) < _SHORT and t.isascii()], np.intp)
    for row in short[familiar_share([texts[i] for i in short]) < 0.2]:
        words = _LETTERS.findall(texts[row].lower())
        pieces = len(encoder.network.token_ids([" ".join(words)])[0])
        found[row] = pieces >= max(2 * len(words), 0.38 * sum(map(len, words)))
    return found


def has_words_for(texts: Iterable[str], encoder: FrozenEncoder) -> Bools:
    """Texts whose every word is one token. An English encoder has them for common names too."""
    spelled = [re.findall(r"[^\W\d_]+", text) for text in texts]
    return np.array(
        [all(len(ids) == 1 for ids in encoder.network.token_ids(words)) for words in spelled], bool
    )
