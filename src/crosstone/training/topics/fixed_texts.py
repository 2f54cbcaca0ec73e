"""The texts that the fitting of aspects would otherwise encode for every user."""

from crosstone.insights.aspects import lexicon
from crosstone.insights.aspects.prototypes import VERDICTS
from crosstone.insights.aspects.whole import TRADES


def fixed_texts() -> list[str]:
    """The lexicon's names and examples, the bare verdicts and the names of trades."""
    topics = lexicon.topics().values()
    listed = (text for topic in topics for text in (topic.name, *topic.aliases, *topic.examples))
    return sorted({*listed, *VERDICTS, *TRADES})
