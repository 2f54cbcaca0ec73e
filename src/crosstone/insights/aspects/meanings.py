"""What each aspect stands for: topics of the lexicon, and a topic of its own where needed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crosstone.arrays import Floats, Ints, unit_length
from crosstone.encoders.fixed_texts import encode_fixed
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.hub import MULTILINGUAL_ENCODER
from crosstone.insights.aspects import lexicon
from crosstone.insights.aspects.lexicon import BACKGROUND, OVERALL, Topic, name_key
from crosstone.insights.aspects.spec import Aspect

#: The owner of a topic that belongs to no aspect: the last column of a row of shares.
NOBODY = -1

_TEMPLATES = ("{}", "The {} was excellent", "The {} is poor", "Good {}", "Problems with the {}")
_LITTLE_WORDS = {"for", "our", "with", "use", "other", "service", *lexicon.VAGUE}
_SUFFIX = r"(?<=[a-z]{5})(?:ing|ations?|ions?|ity|ness|ments?|ance|ence)$"
# Cosines between centred vectors. Below these, a neighbour is related but not the same thing.
_TRANSLATION, _SAME_WORD, _SAME_SENSE, _SAME_EXAMPLES = 0.7, 0.5, 0.3, 0.48


@dataclass(frozen=True)
class Meanings:
    """Every topic that competes for a clause, and the position of the aspect that owns it."""

    topics: list[Topic]
    owners: Ints

    def keywords(self, owner: int) -> list[str]:
        owned = (self.topics[i] for i in np.flatnonzero(self.owners == owner))
        return list(dict.fromkeys(keyword for topic in owned for keyword in topic.keywords))

    def claimed(self) -> list[str]:
        """The names of the topics that have an owner."""
        return [self.topics[i].name for i in np.flatnonzero(self.owners != NOBODY)]


def interpret(
    given: Sequence[Aspect], found: Sequence[Aspect], whole: int | None, encoder: FrozenEncoder
) -> Meanings:
    """`given` aspects choose their topics before `found` ones. `whole` names the thing reviewed."""
    names = [OVERALL if i == whole else aspect.name for i, aspect in enumerate(given)]
    unknown = [i for i, name in enumerate(names) if not lexicon.claim_topics([name])]
    for i, synonym in zip(unknown, _synonyms([given[i] for i in unknown], encoder), strict=True):
        names[i] = synonym if synonym and synonym not in map(name_key, names) else names[i]
    later = lexicon.claim_topics([aspect.name for aspect in found])
    claims = {topic: len(given) + i for topic, i in later.items()} | lexicon.claim_topics(names)

    topics = list(lexicon.topics().values())
    owners = [claims.get(topic.name, NOBODY) for topic in topics]
    for position, aspect in enumerate([*given, *found]):
        is_new = position not in claims.values()
        by_name = is_new or position in unknown
        if by_name or aspect != Aspect(aspect.name):
            keywords = (*aspect.keywords, *(_name_keywords(aspect.name) if by_name else ()))
            keeps_to_keywords = aspect.keywords and not _told(aspect)
            is_sketch = is_new and not keeps_to_keywords
            topics.append(Topic("", keywords, _phrases(aspect), is_sketch=is_sketch))
            owners.append(position)
    return Meanings(topics, np.array(owners))


def spelled_out(aspect: Aspect) -> Aspect:
    """A bare name with its topic's keywords and examples, so that it survives being renamed."""
    topic = lexicon.topics().get(aspect.name)
    if topic and aspect == Aspect(aspect.name):
        return Aspect(aspect.name, "", topic.keywords, topic.examples[:4])
    return aspect


def _told(aspect: Aspect) -> tuple[str, ...]:
    return tuple(filter(None, (aspect.description, *aspect.examples)))


def _phrases(aspect: Aspect) -> tuple[str, ...]:
    spoken = aspect.name.replace("_", " ")
    # The more that the user has said, the less a name matters: it may be only a code.
    templates = _TEMPLATES[: max(1, len(_TEMPLATES) - 2 * len(aspect.examples))]
    phrases = (*(template.format(spoken) for template in templates), *aspect.keywords[:10])
    return (*phrases, *[aspect.description] * (2 * bool(aspect.description)), *aspect.examples)


def _name_keywords(name: str) -> list[str]:
    keywords = []
    for conjunct in lexicon.conjuncts(name):
        words = [word for word in name_key(conjunct).split() if word not in _LITTLE_WORDS]
        # "Club" alone is not the kids' club, but "claims" is enough for "claims experience".
        phrase = words[0] if len(words) == 1 else name_key(conjunct)
        keywords += [re.sub(_SUFFIX, "*", phrase), conjunct.lower().strip("-* ")]
    return keywords


def _synonyms(aspects: Sequence[Aspect], encoder: FrozenEncoder) -> list[str | None]:
    """For names that the lexicon lacks, the topic that means the same, if one does."""
    if not aspects:
        return []
    topics = [topic for topic in lexicon.topics().values() if topic.name != BACKGROUND]
    spellings = [(topic.name, *topic.aliases) for topic in topics]
    words, names = _centred(spellings, [(aspect.name,) for aspect in aspects], encoder)
    told = [_told(aspect) or _phrases(aspect) for aspect in aspects]
    examples, phrases = _centred([topic.examples for topic in topics], told, encoder)
    senses = unit_length(np.stack([vectors.sum(axis=0) for vectors in examples]))

    synonyms: list[str | None] = []
    for aspect, name, own in zip(aspects, names, phrases, strict=True):
        by_word = np.array([(vectors @ name[0]).max() for vectors in words])
        by_sense = senses @ unit_length(own.sum(axis=0))
        is_same = by_word >= _TRANSLATION
        if encoder.ref.name != MULTILINGUAL_ENCODER:
            is_same |= (by_word >= _SAME_WORD) & (by_sense >= _SAME_SENSE)
        # "Educational value" sounds like value, and is something else.
        is_same &= [not name_key(aspect.name).endswith(f" {topic.name}") for topic in topics]
        if _told(aspect):
            # A name that is one of a topic's keywords, as towels are the bathroom's, is narrower.
            is_wider = np.array([name_key(aspect.name) in topic.keywords for topic in topics])
            is_same |= (by_sense >= _SAME_EXAMPLES) & ~is_wider
        best = int(((by_word + by_sense / 4) * is_same).argmax())
        synonyms.append(topics[best].name if is_same[best] else None)
    return synonyms


def _centred(
    known: Sequence[Sequence[str]], new: Sequence[Sequence[str]], encoder: FrozenEncoder
) -> tuple[list[Floats], list[Floats]]:
    """The vectors of each group of texts, relative to the mean of the `known` ones."""
    groups = [*known, *new]
    vectors = encode_fixed(encoder, [text for group in groups for text in group])
    ends = np.cumsum([len(group) for group in groups])
    centre = vectors[: ends[len(known) - 1]].mean(axis=0)
    split = np.split(unit_length(vectors - centre), ends[:-1])
    return split[: len(known)], split[len(known) :]
