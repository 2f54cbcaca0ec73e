"""Which language goes to which encoder, and which the teacher reads."""

from crosstone.model.dataset import Dataset, among
from crosstone.reviews.language import ENGLISH, GIBBERISH, UNDETERMINED, Doubts

ENGLISH_ROUTE = frozenset({ENGLISH, UNDETERMINED})
TEACHER_LANGUAGES = ENGLISH_ROUTE | {"de", "es", "fr", "it", "pt", "ro"}
#: Those, besides English, that the multilingual teacher was trained to rate.
RATED_LANGUAGES = frozenset({"de", "es", "fr", "it", "nl"})
_MULTILINGUAL = (
    "ar bg ca cs da de el es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh bs"
)
#: Those that the default multilingual encoder was trained on.
MULTILINGUAL_LANGUAGES = ENGLISH_ROUTE | frozenset(_MULTILINGUAL.split())

#: Fewer foreign reviews than this teach nothing, and go to the ready-made multilingual head.
LEAST_FOREIGN = 20


def is_foreign(sources: Dataset) -> bool:
    """Whether the English encoder would miss too much of them."""
    return bool((~among(sources.languages, ENGLISH_ROUTE)).sum() > 0.2 * len(sources))


def routes(
    sources: Dataset, target: Dataset, polar: bool, is_custom: bool
) -> dict[str, tuple[Dataset, Dataset]]:
    """The sources and target of the "english" and the "multilingual" cascade, if each is wanted."""
    found = {}
    others = target[among(target.languages, MULTILINGUAL_LANGUAGES)]
    # Only sentiments have the starter set to learn English from.
    if polar or not is_foreign(sources):
        is_english = among(others.languages, ENGLISH_ROUTE)
        found["english"] = sources[among(sources.languages, ENGLISH_ROUTE)], others[is_english]
        others = others[~is_english]
    # A multilingual encoder of the user's choice has no ready-made head.
    if is_custom or is_foreign(sources) or len(others) >= LEAST_FOREIGN:
        found["multilingual"] = sources, others
    return found


def wants_rater(target: Dataset) -> bool:
    """Whether enough reviews would gain from the multilingual teacher to be worth its download."""
    return bool(among(target.languages, RATED_LANGUAGES).sum() >= LEAST_FOREIGN)


def without_doubtful(target: Dataset) -> Dataset:
    """Typos, names and romanised text that were taken for foreign must not count as such."""
    doubts = Doubts.of(target.texts.tolist(), target.languages.tolist())
    return target[among(target.languages, ENGLISH_ROUTE) | ~doubts.is_guess]


def needs_multilingual(target: Dataset) -> bool:
    """Whether some review surely can't be read without the multilingual encoder."""
    others = target[among(target.languages, MULTILINGUAL_LANGUAGES - TEACHER_LANGUAGES)]
    doubts = Doubts.of(others.texts.tolist(), others.languages.tolist())
    return bool((~doubts.is_guess & ~doubts.is_short).any())


def unreadable_note(language: str, supported: bool) -> str:
    if language == GIBBERISH:
        return "not in any language"
    if supported:
        return f"this model was adapted without the language {language}"
    return f"no model can read the language {language}"
