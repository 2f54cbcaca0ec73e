"""The words that tell a group of statements from the rest of its file."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from crosstone.insights.themes.phrases import is_specific
from crosstone.insights.themes.words import UNSPACED, WORD, Vocabulary, holds_stems, stems

_MOST, _LEAST_WEIGHT = 4, 0.4
_AS_TARGET, _TERM_WORDS = 0.3, 3
_WORD = re.compile(WORD)


def may_tell(word: str, is_foreign: bool) -> bool:
    """In other languages, the words of grammar are taken to be the short ones."""
    return len(word) > 3 or bool(UNSPACED.match(word)) if is_foreign else is_specific(word)


def keywords_of(members: pl.DataFrame, vocabulary: Vocabulary) -> list[str]:
    """The most telling words first, each as it is most often written."""
    written: dict[str, str] = {}
    for word, _ in Counter(re.findall(WORD, " ".join(members["about"]).lower())).most_common():
        for stem in stems(word):
            written.setdefault(stem, stem if UNSPACED.match(word) else word)
    weights = telling_stems(members, vocabulary)
    telling = sorted(weights, key=lambda stem: -weights[stem])
    words = (written[stem] for stem in telling if weights[stem] >= _LEAST_WEIGHT)
    return [word for word in words if vocabulary.is_shared(word)][:_MOST]


def usual_target(
    members: pl.DataFrame, keywords: Sequence[str], vocabulary: Vocabulary
) -> str | None:
    """The thing that the members often judge, as most of them call it, if it holds a keyword."""
    targets = members["target"].drop_nulls().str.to_lowercase()
    for keyword in keywords[:2]:
        holding = targets.filter(holds_stems(targets, [[keyword]])[:, 0])
        if len(holding) >= _AS_TARGET * len(members):
            usual, count = Counter(holding).most_common(1)[0]
            words = usual.split()
            is_plain = all(is_specific(word) and vocabulary.is_shared(word) for word in words)
            is_term = count > 1 and len(words) <= _TERM_WORDS and all(map(_WORD.fullmatch, words))
            return str(usual) if is_plain and is_term else keyword
    return None


def telling_stems(members: pl.DataFrame, vocabulary: Vocabulary) -> dict[str, float]:
    """From 0 to 1: how much more than the file's reviews those of this theme use each stem."""
    reviews = members.group_by("record", maintain_order=True).agg(
        pl.col("about").str.join(" "), pl.first("foreign")
    )
    counts: Counter[str] = Counter()
    for text, is_foreign in reviews.select("about", "foreign").iter_rows():
        words = [word for word in re.findall(WORD, text.lower()) if may_tell(word, is_foreign)]
        counts.update(dict.fromkeys(stems(" ".join(words)), 1))
    lifts = {
        stem: math.sqrt(count - 1)
        * math.log(1 + count / len(reviews) * vocabulary.size / vocabulary.reviews.get(stem, count))
        for stem, count in counts.items()
    }
    most = max(lifts.values(), default=0)
    return {stem: lift / most for stem, lift in lifts.items() if lift}
