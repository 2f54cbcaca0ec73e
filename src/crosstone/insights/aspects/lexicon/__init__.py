"""What reviews commonly talk about, and which of those topics an aspect's name stands for."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from crosstone.insights.themes.subject import WHOLES

#: A verdict on the whole, and narration. Neither is about any one aspect.
OVERALL, BACKGROUND = "overall", "background"

_AREAS = ("common", "places", "products", "works")
# "Food quality", "screen size" and "customer comfort" are about food, the screen and comfort.
VAGUE = {"quality", "speed", "time", "size", "experience", "general", "overall", "issue", "problem"}
VAGUE |= {"option", "level", "customer", "guest", "process", "of", "the"}


@dataclass(frozen=True)
class Topic:
    """One thing to talk about: words that give it away, and phrases that show what is meant."""

    name: str
    keywords: tuple[str, ...]
    examples: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    #: Made up from a name that the lexicon lacks, so its keywords miss most mentions.
    is_sketch: bool = False


@cache
def topics() -> dict[str, Topic]:
    entries = {name: entry for area in _AREAS for name, entry in _read(area).items()}
    return {
        name: Topic(
            name,
            keywords=_items(entry["keywords"]),
            examples=_items(entry["examples"], "|"),
            aliases=tuple(map(name_key, _items(entry["names"]))),
            parts=_items(entry.get("parts", "")),
        )
        for name, entry in entries.items()
    }


@cache
def schemes() -> dict[str, list[str]]:
    return tomllib.loads((files(__name__) / "schemes.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=10_000)
def name_key(name: str) -> str:
    """A name without what doesn't change its meaning: case, punctuation and plurals."""
    words = re.findall(r"[^\W_]+", name.casefold().replace("&", " and "))
    return " ".join(re.sub(r"(?<=\w\w[^isu])s$", "", re.sub("ies$", "y", word)) for word in words)


def conjuncts(name: str) -> list[str]:
    """The things that a name such as "food and drinks" or "fans_cooling" lists."""
    return [part.strip() for part in re.split(r"(?i) and |[&/_+,]", name) if name_key(part)]


def claim_topics(names: Sequence[str]) -> dict[str, int]:
    """For each topic that one of `names` stands for, the position of that name.

    The closest name wins: beside "room", "bed" keeps the beds that "room" alone would cover.
    A topic that two names fit equally, as with "food price" and "drink price", goes to neither.
    """
    bids: dict[str, list[tuple[int, int]]] = {}
    for position, name in enumerate(names):
        for topic, distance in _meanings(name).items():
            bids.setdefault(topic, []).append((distance, position))
    ranked = {topic: sorted(offers) for topic, offers in bids.items()}
    return {
        topic: offers[0][1]
        for topic, offers in ranked.items()
        if len(offers) == 1 or offers[0][0] < offers[1][0]
    }


def _meanings(name: str) -> dict[str, int]:
    """Topics by their distance from a name: its own, a synonym's, a word's, and their parts."""
    found = _named(name_key(name))
    if not found:
        for conjunct in conjuncts(name):
            meanings = _named(name_key(conjunct)) or _compound(name_key(conjunct).split())
            found |= {topic: distance + 2 for topic, distance in meanings.items()}
    pending = list(found)
    for topic in pending:
        parts = [part for part in topics()[topic].parts if part not in found]
        found |= dict.fromkeys(parts, found[topic] + 4)
        pending += parts
    return found


def _compound(words: list[str]) -> dict[str, int]:
    """The last word counts in "room cleanliness", but not in "educational value"."""
    meanings = [_named(word) for word in words if word not in VAGUE | WHOLES]
    return meanings[-1] if meanings and all(meanings) else {}


def _named(key: str) -> dict[str, int]:
    synonyms = {name: 1 for name, topic in topics().items() if key in topic.aliases}
    return synonyms | {name: 0 for name in topics() if name_key(name) == key and name != BACKGROUND}


def _read(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__name__) / f"{area}.toml").read_text(encoding="utf-8"))


def _items(listed: str, separator: str = ",") -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, listed.split(separator))))
