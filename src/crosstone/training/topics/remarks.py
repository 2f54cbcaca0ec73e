"""The corpus of themes, and what each head of the topic space learns from it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random

from crosstone.reviews.verdicts import VERDICTS
from crosstone.training import examples

_CORPUS = files(__package__) / "corpus"
_FILLER = re.compile(r"\b(?:the|an?|my|our|very|really|so|just) ")
_ON_AN_ASPECT = (
    *("{verdict} {aspect}", "the {aspect} is {verdict}", "Worst {aspect} ever"),
    *("very disappointed with the {aspect}", "your {aspect} is a joke", "I love the {aspect}"),
)
_PLAIN_VERDICTS = (*VERDICTS[:12], *("bad", "poor", "terrible", "awful", "horrible") * 4)


@dataclass(frozen=True)
class Remark:
    trade: str
    text: str
    #: Both are None for a remark that names nothing in particular.
    theme: str | None
    aspect: str | None


def remarks() -> Iterator[Remark]:
    for path in sorted(_CORPUS.iterdir(), key=lambda path: path.name):
        for section in re.split("(?m)^# ", path.read_text(encoding="utf-8"))[1:]:
            heading, *lines = filter(None, section.splitlines())
            aspect, theme = (None, None) if heading == "vague" else heading.split(" | ")[1:]
            yield from (Remark(path.name, line, theme, aspect) for line in lines)


def vague_examples(corpus: Sequence[Remark], random: Random) -> dict[str, bool]:
    """A verdict is not vague once it names an aspect, or runs on into a problem."""
    found = {remark.text: remark.theme is None for remark in corpus}
    verdicts = [remark.text for remark in corpus if not remark.theme]
    for aspect in sorted({remark.aspect for remark in corpus if remark.aspect}):
        for pattern in random.sample(_ON_AN_ASPECT, 4):
            found[pattern.format(verdict=random.choice(_PLAIN_VERDICTS), aspect=aspect)] = False
    for theme in _themes(corpus):
        found[f"{random.choice(verdicts)} {theme.lower()}"] = found[theme] = False
    return found


def title_examples(corpus: Sequence[Remark], random: Random) -> dict[str, bool]:
    """The themes' names, against a few words from anywhere in a remark."""
    scraps = {}
    for remark in random.sample(corpus, len(corpus) // 3):
        words = re.findall(r"[\w'-]+", _FILLER.sub("", remark.text.lower()))
        size = random.randint(1, min(5, len(words)))
        start = random.randint(0, len(words) - size)
        scraps[" ".join(words[start : start + size])] = False
    return scraps | dict.fromkeys(map(str.lower, _themes(corpus)), True)


def proper_examples(corpus: Sequence[Remark], random: Random) -> dict[str, bool]:
    """Words that both corpora write only with a capital, or only without one."""
    texts = [example.text for trade in examples.trades() for example in trade]
    texts += [remark.text for remark in corpus]
    counts = Counter(w for text in texts for w in re.findall(r"(?<=[a-z,] )[A-Za-z][a-z]+\b", text))
    plain = {word: n for word, n in counts.items() if word.title() not in counts}
    common = [word for word, n in plain.items() if n >= 2]
    proper = [word.lower() for word in counts if word.istitle() and word.lower() not in counts]
    people = (files(__package__) / "people.txt").read_text(encoding="utf-8").split()
    return dict.fromkeys(random.sample(common, 4_000), False) | dict.fromkeys(proper + people, True)


def _themes(corpus: Sequence[Remark]) -> list[str]:
    return sorted({remark.theme for remark in corpus if remark.theme})
