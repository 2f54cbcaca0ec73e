"""The one rule for what counts as a complaint, praise or a request."""

import polars as pl

COMPLAINT, REQUEST, PRAISE, MENTION = "complaint", "request", "praise", "mention"

# Where nearly everyone is happy, most apparent complaints are misread praise.
_CREDIBLE, _CREDIBLE_AGAINST_TONE = 0.7, 0.95
_DOUBTFUL = 0.4
# In an angry review even "I brought them home" reads as negative, but has no word with a verdict.
_STATED = 0.15
# F1 is greatest at a threshold of half its own value, which is about 0.8.
_REQUEST = 0.4
_QUESTION = (
    r"(?i)[?？¿]|^(?:how|why|where|when|what)\s+(?:do|does|did|is|are|was|can|will|has|have)\b"
)


def with_kinds(statements: pl.DataFrame) -> pl.DataFrame:
    """Add each statement's `kind`, and `is_open`: a mention that may yet report a problem.

    Tickets put problems as questions and plain facts. Such a mention becomes a complaint if it
    fits a theme of complaints.
    """
    tone, kind = pl.col("tone").fill_null("neutral"), pl.col("kind")
    is_stated = pl.col("stated") >= _STATED

    def is_credible(side: str, other: str) -> pl.Expr:
        needed = pl.when(tone == other).then(_CREDIBLE_AGAINST_TONE).otherwise(_CREDIBLE)
        return is_stated & (pl.col(side) >= needed)

    is_alone = (kind == MENTION).all().over("passage") | (
        (tone == "negative") & (kind != COMPLAINT).all().over("passage")
    )
    is_suspect = pl.col("clause").str.contains(_QUESTION) | is_stated & (
        pl.col("negative") >= _DOUBTFUL
    )
    return statements.with_columns(
        kind=pl.when(pl.col("request") > _REQUEST)
        .then(pl.lit(REQUEST))
        .when(is_credible("negative", "positive"))
        .then(pl.lit(COMPLAINT))
        .when(is_credible("positive", "negative"))
        .then(pl.lit(PRAISE))
        .otherwise(pl.lit(MENTION))
    ).with_columns(
        is_open=(kind == MENTION)
        & (tone != "positive")
        & (pl.col("positive") < 0.5)
        & (is_suspect | is_alone),
        is_suspect=is_suspect,
    )
