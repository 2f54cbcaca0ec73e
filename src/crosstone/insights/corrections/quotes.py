"""Finding a person's words among the quotes, which the report may have masked or cut."""

import re

import polars as pl

_GAP = re.compile(r"\[[^\[\]]{1,20}\]|…")
# Words that leave a verdict as it is. No negation, and no "too", may be among them.
_FILLER = (
    r"\b(?:the|a|an|this|that|it|its|i|we|my|our|is|was|are|were|be|been|and|but|also|so|very"
    r"|really|just|quite|pretty|though|however)\b"
)
_NO_WORD = r"[^\p{L}\p{M}\p{N}\p{So}]+"


def plain(texts: pl.Series) -> pl.Series:
    """Without case and punctuation."""
    return texts.str.to_lowercase().str.replace_all(_NO_WORD, " ").str.strip_chars()


def gist(plain_texts: pl.Series) -> pl.Series:
    """What near-identical quotes share. Vectors won't do: they put "rude" beside "not rude"."""
    return plain_texts.str.replace_all(_FILLER, "").str.replace_all(" +", " ").str.strip_chars()


def ways_of_saying(words: str, in_part: bool = False) -> list[pl.Expr]:
    """Tests of a `plain` quote: that it is these words, or has them with gaps or `in_part`."""
    whole, *pieces = plain(pl.Series([words, *_GAP.split(words)]))
    is_exact = pl.col("plain") == whole
    if not any(pieces) or not (in_part or pieces[1:]):
        return [is_exact]
    pattern = ".*".join(rf"\b{piece[:200]}" if piece else "" for piece in pieces[:20])
    return [is_exact, pl.col("plain").str.contains(pattern if in_part else f"^{pattern}")]
