"""Which texts the pretrained models can read, and the spelling that they read best."""

import re
from collections.abc import Sequence

import numpy as np

from crosstone.arrays import Bools
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.model.sampling import Texts
from crosstone.reviews.language import ENGLISH, GIBBERISH, UNDETERMINED, familiar_share

ENGLISH_ROUTE = frozenset({ENGLISH, UNDETERMINED})
TEACHER_LANGUAGES = ENGLISH_ROUTE | {"de", "es", "fr", "it", "pt", "ro"}
#: Those that the default multilingual encoder was trained on.
MULTILINGUAL_LANGUAGES = ENGLISH_ROUTE | frozenset(
    re.findall(
        r"\w+",
        "ar bg ca cs da de el es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
        "ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh bs",
    )
)

_PICTURE = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]")
_LETTERS = re.compile("[a-z]+")
_SHORT = 300


def among(languages: Texts, readable: frozenset[str]) -> Bools:
    return np.array([language in readable for language in languages], bool)


def unreadable_note(language: str, supported: bool) -> str:
    if language == GIBBERISH:
        return "not in any language"
    if supported:
        return f"this model was adapted without the language {language}"
    return f"no model can read the language {language}"


def spelled_out(texts: Texts) -> list[str]:
    """Emoji as their names, and shouting in lower case: the tokenizers know neither."""
    return [_spell_out(text) for text in texts]


def _spell_out(text: str) -> str:
    if not text.isascii() and _PICTURE.search(text):
        import emoji

        text = " ".join(emoji.replace_emoji(text, _emoji_words).split())
    return text.lower() if text.isupper() else text


def _emoji_words(_picture: str, facts: dict[str, str]) -> str:
    name = re.sub("_[a-z-]+_skin_tone|:", "", facts["en"])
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
