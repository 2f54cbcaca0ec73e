"""An instruction-tuned model that answers a question about a text in one decoder step."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from crosstone.arrays import Floats
from crosstone.encoders.engines import TokenIds
from crosstone.encoders.hub import TEACHER, ModelRef, resolve
from crosstone.encoders.runtime import Network, network
from crosstone.encoders.windows import Windows, cut_at_most
from crosstone.storage import Stored

WINDOW_TOKENS = 320
# Of one text: about 13,000 characters of English. docs/models.md states the figure.
MOST_WINDOWS = 10


class Teacher:
    """Any hub generator or classifier, or a folder. The network loads on first use."""

    def __init__(self, model: str | ModelRef = TEACHER) -> None:
        self.ref = resolve(model) if isinstance(model, str) else model

    @property
    def network(self) -> Network:
        return network(self.ref)

    def first_tokens(self, words: Sequence[str]) -> list[int]:
        """The token that each answer would begin with."""
        return [ids[0] for ids in self.network.token_ids(words)]

    def ask(self, prompt: str, texts: Sequence[str], tokens: Sequence[int]) -> Windows:
        """The logits of `tokens` as the answer to `prompt`, with each window in place of `{}`."""
        before, _, after = prompt.partition("{}")
        opening, closing = self.network.frame(before.strip(), after.strip())
        ids = self.network.token_ids(texts)
        pieces, owners = cut_at_most(ids, WINDOW_TOKENS, MOST_WINDOWS, self.network.tokenizer)
        wanted = np.asarray(tokens)

        def answer(batch: list[TokenIds]) -> Floats:
            logits = self.network.next_logits(batch)
            # A classifier has a logit for each class, and none for words.
            return logits[:, wanted] if logits.shape[1] > wanted.max() else logits

        framed = [opening + piece + closing for piece in pieces]
        name = f"logits {hash(tuple(tokens))}"
        logits = self.network.map(answer, framed, "Asking the teacher", cache_as=name)
        return Windows(np.stack(logits), owners, np.array([len(piece) for piece in pieces]))

    def to_stored(self) -> Stored:
        return Stored(asdict(self.ref))

    @classmethod
    def from_stored(cls, stored: Stored) -> "Teacher":
        return cls(ModelRef(**stored.settings))
