"""Which language a review is in."""

from collections.abc import Sequence

import py3langid


def detect_languages(texts: Sequence[str]) -> list[str]:
    return [py3langid.classify(text[:400])[0] for text in texts]
