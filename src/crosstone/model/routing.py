"""Which language goes to which encoder, and which the teacher reads."""

from collections.abc import Collection, Sequence

import numpy as np

from crosstone.arrays import Bools, Ints
from crosstone.encoders.frozen import FrozenEncoder
from crosstone.encoders.legibility import garbled, has_words_for
from crosstone.model.dataset import Dataset, among
from crosstone.reviews.language import ENGLISH, GIBBERISH, UNDETERMINED, Doubts, Openings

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
    doubts = Doubts.of(Openings(target.texts.tolist()), target.languages.tolist())
    return target[among(target.languages, ENGLISH_ROUTE) | ~doubts.is_guess]


def needs_multilingual(target: Dataset) -> bool:
    """Whether some review surely can't be read without the multilingual encoder."""
    others = target[among(target.languages, MULTILINGUAL_LANGUAGES - TEACHER_LANGUAGES)]
    doubts = Doubts.of(Openings(others.texts.tolist()), others.languages.tolist())
    return bool((~doubts.is_guess & ~doubts.is_short).any())


class Routing:
    """Which of some texts each cascade is to score. The methods amend that, in their order.

    Parameters
    ----------
    has_english : bool
        Whether the model has an English cascade.
    others : collection of str
        The languages that its multilingual cascade reads, if it has one.
    expects_foreign : bool
        Whether its file needed the multilingual encoder, which may then read any doubtful text.
    """

    def __init__(
        self,
        texts: Sequence[str],
        languages: Sequence[str],
        has_english: bool,
        others: Collection[str],
        expects_foreign: bool,
    ) -> None:
        self.texts, self.languages = np.array(texts, object), np.array(languages, object)
        self.english = among(languages, ENGLISH_ROUTE) & has_english
        self.multilingual = among(languages, others) & ~self.english
        #: A few words whose language is in doubt, and texts that no model will make out.
        self.is_short, self.is_illegible = np.zeros((2, len(texts)), bool)
        self._expects_foreign = expects_foreign

    def settle_doubts(self, openings: Openings, english: FrozenEncoder) -> None:
        """A typo, a name or romanised text must not cost the multilingual encoder's download."""
        doubts = Doubts.of(openings, self.languages.tolist())
        self.is_short, self.is_illegible = doubts.is_short, doubts.is_unrecognised
        self.languages[self.is_illegible & self.english] = UNDETERMINED
        if self._expects_foreign:
            return
        is_local, words = doubts.is_guess.copy(), doubts.is_short & ~doubts.is_guess
        is_local[words] = has_words_for(self.texts[words], english)
        is_local &= self.multilingual
        self.languages[is_local] = UNDETERMINED
        self.english |= is_local
        self.multilingual &= ~is_local

    def take_words(self) -> Ints:
        """The texts of a word or two that the teacher is asked about before any cascade."""
        is_stray = among(self.languages, TEACHER_LANGUAGES) & (not self._expects_foreign)
        words = np.flatnonzero(self.is_short & (self.english | is_stray))
        self.english[words] = False
        return words

    def pass_on_words(self, words: Ints, is_unclear: Bools, english: FrozenEncoder) -> None:
        """Those in which the teacher found no verdict go to the multilingual encoder, or stay."""
        self.multilingual[words] = is_unclear & (self.multilingual[words] | self._expects_foreign)
        left = words[is_unclear & ~self.multilingual[words]]
        self.is_illegible[left] = garbled(self.texts[left].tolist(), english)

    def take_strays(self) -> Bools:
        """The foreign reviews that the teacher can answer alone.

        It reads them as well as an unadapted encoder would, which saves a download of 1 GB.
        """
        strays: Bools = (
            self.multilingual & ~self.is_short & among(self.languages, TEACHER_LANGUAGES)
        )
        self.multilingual &= ~strays
        return strays


def unreadable_note(language: str, supported: bool) -> str:
    if language == GIBBERISH:
        return "not in any language"
    if supported:
        return f"this model was adapted without the language {language}"
    return f"no model can read the language {language}"
