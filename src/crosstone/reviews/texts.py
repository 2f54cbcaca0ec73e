"""The text to score: a record's title and text columns, without what the reviewer never said."""

import polars as pl

from crosstone.reviews.answers import is_empty_answer
from crosstone.reviews.cells import as_text
from crosstone.reviews.cleaning import normalise, own_words
from crosstone.reviews.columns import TextColumns
from crosstone.reviews.limits import MAX_RAW_CHARS, MAX_REVIEW_CHARS
from crosstone.reviews.replies import without_known_reply

_SAYS_SOMETHING = r"[\p{L}\p{N}\p{Extended_Pictographic}]|[:;=]'?-?[()/|]|[()]-?:"
_ABSENT = r"^(?:NA|N/A|#N/A|NaN|nan|NULL|null|None|(?i:no negative|no positive))$"
_PLACEHOLDER = (
    r"(?i)^[\[(<#]?(?:n[./]?a|nan|null|undefined|deleted|removed|empty|blank"
    r"|no (?:negative|positive)"
    r"|no (?:comments?|text|title|review(?: text)?|content)(?: provided| available| given)?"
    r"|there are no comments available for this review"
    r"|(?:this|the) (?:guest|user) did(?:n't| not) (?:leave a comment|write a review)[\w ,]*"
    r"|(?:name|ref|value|div/0)[?!])[\])>.]?$|^None$"
)
_PAGE_FURNITURE = (
    r"^(?:The media could not be loaded\.|✅ ?Trip Verified ?\||Not Verified ?\|)",
    r"(?:(?:\n|\.\.\. ?)(?:Read more|Show more|More)|READ MORE)$",
)
_TRANSLATION = (
    r"(?s)\((?:Translated by|Traduit par|Traducido por|Traduzido pelo|Tradotto da|Vertaald door"
    r"|Übersetzt von|Diterjemahkan oleh) Google\)\s*(.+?)\s*"
    r"(?:\((?:Original|Originale|Origineel|Asli|Avis d'origine)\).*)?$"
)
_STAR_COUNT = (
    r"(?:\d{1,2}(?:[.,]\d)?|one|two|three|four|five|une?|deux|trois|quatre|cinq|ein|zwei|drei|vier"
    r"|fünf|una|dos|tres|cuatro|cinco|due|tre|quattro|cinque)"
)
_STAR_WORD = r"(?:stars?|sterne?n?|étoiles?|estrell?as?|stell[ae])"
_ONLY_STARS = (
    rf"(?i)^(?:(?:rated )?{_STAR_COUNT}(?: ?(?:/|out of|of|von|sur|de) ?\d+(?: {_STAR_WORD})?"
    rf"|[ -]?(?:{_STAR_WORD}|[*★⭐]+)(?: review| rating)?)|[\d.,]+|[★☆⭐\x{{fe0f}} ]+)[.!]*$"
)
_LEADING_STARS = r"^\d[.,]\d (?:out of|von|sur|de) 5 \w+\s+"
_BARE_PHRASE_WORDS = 6
_SLICE_BYTES, _BYTES_PER_ROW = 12_000_000, 600

NO_TEXT = "no text"
TOO_LONG = f"longer than the limit of {MAX_REVIEW_CHARS:,} characters"


def text_fields(records: pl.DataFrame, columns: TextColumns) -> tuple[pl.DataFrame, int]:
    """The fields that come from the text columns, and how many records have words."""
    names = dict.fromkeys([*columns.text, *filter(None, [columns.title]), *columns.replies])
    cells = pl.DataFrame([c if c.dtype == pl.String else as_text(c) for c in records[list(names)]])
    # Cleaning holds several copies of a text, so it takes a few megabytes at a time.
    sizes = cells.select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64))).to_series()
    parts = (sizes + _BYTES_PER_ROW).cum_sum() // _SLICE_BYTES
    found, start = [], 0
    for length in parts.unique_counts().to_list() or [0]:
        found.append(_fields(cells.slice(start, length), columns))
        start += length
    return pl.concat((fields for fields, _ in found), rechunk=False), sum(n for _, n in found)


def _fields(records: pl.DataFrame, columns: TextColumns) -> tuple[pl.DataFrame, int]:
    is_huge = pl.all().str.len_chars() > MAX_RAW_CHARS
    scored = records.select(pl.selectors.by_name(*columns.text, *filter(None, [columns.title])))
    overlong = scored.select(pl.any_horizontal(is_huge).fill_null(False)).to_series()
    records = records.select(pl.when(~is_huge).then(pl.all()))
    replies = [_normalised(records[name]) for name in columns.replies if name not in columns.text]

    def written(name: str) -> pl.Series:
        cells = records[name]
        if columns.text[1:]:  # scrapers keep each box's label, as in "Pros: cheap"
            cells = cells.str.strip_prefix(f"{name}:")
        texts = _normalised(cells)
        return _series(name, texts if name in columns.replies else _unanswered(texts, replies))

    cells = {name: written(name) for name in columns.text}
    with_text = _count_with_words(list(cells.values()), overlong)
    boxes: dict[str, str | None] = dict.fromkeys(cells)
    boxes |= dict.fromkeys(columns.liked, "liked") | dict.fromkeys(columns.disliked, "disliked")
    said = {name: _said(texts) for name, texts in cells.items()}
    kept = {
        name: _answered(said[name], box) if box or columns.questions else said[name]
        for name, box in boxes.items()
    }

    def in_box(texts: dict[str, pl.Series], box: str | None) -> pl.Series:
        return _joined([texts[name] for name in texts if boxes[name] == box] or [absent])

    absent = pl.repeat(None, records.height, dtype=pl.String, eager=True)
    frame = pl.DataFrame(
        {box or "body": in_box(kept, box) for box in (None, "liked", "disliked")}
        | {"title": _said(written(columns.title)) if columns.title else absent}
    ).with_columns(text="body")
    if columns.title or len(cells) > 1 or any(boxes.values()):
        filled = (in_box(said, box).is_not_null() for box in ("liked", "disliked"))
        frame = _with_title_and_boxes(frame, *filled)
    if columns.questions:
        answers = pl.concat_list(
            pl.struct(
                question=pl.lit(question), text=kept[name], box=pl.lit(boxes[name], pl.String)
            )
            for name, question in columns.questions.items()
        )
        is_given = pl.element().struct.field("text").is_not_null()
        frame = frame.with_columns(answers=answers.list.filter(is_given))
    too_long = (pl.col("text").str.len_chars() > MAX_REVIEW_CHARS) | overlong
    return frame.select(
        pl.when(~too_long).then(pl.all()),
        note=pl.when(too_long)
        .then(pl.lit(TOO_LONG))
        .when(pl.col("text").is_null())
        .then(pl.lit(NO_TEXT)),
    ), with_text


def _normalised(cells: pl.Series) -> list[str]:
    # Doubled spaces are most of what needs cleaning, and polars is the quicker at them.
    return normalise(cells.str.replace_all("  +", " ").fill_null("").to_list())


def _unanswered(texts: list[str], reply_columns: list[list[str]]) -> list[str]:
    for replies in reply_columns:
        texts = [
            without_known_reply(text, reply) if reply else text
            for text, reply in zip(texts, replies, strict=True)
        ]
    return own_words(texts, keep_whole=False)


def _series(name: str, texts: list[str]) -> pl.Series:
    return pl.Series(name, texts, dtype=pl.String).replace("", None)


def _count_with_words(columns: list[pl.Series], overlong: pl.Series) -> int:
    frame = pl.DataFrame({str(i): column for i, column in enumerate(columns)})
    has_words = pl.all().str.contains(_SAYS_SOMETHING) & ~pl.all().str.contains(_ABSENT)
    return int(frame.select((pl.any_horizontal(has_words) | overlong).sum()).item())


def _said(cells: pl.Series) -> pl.Series:
    """Only the reviewer's words: no placeholder, no "Read more", and a translation only once."""
    cell = pl.first()
    frame = cells.to_frame()
    if cells.str.contains(" Google)", literal=True).any():
        frame = frame.select(pl.coalesce(cell.str.extract(_TRANSLATION), cell))
    for furniture in _PAGE_FURNITURE:
        if frame.to_series().str.contains(furniture).any():
            frame = frame.select(cell.str.replace(furniture, "").str.strip_chars())
    says = cell.str.contains(_SAYS_SOMETHING) & ~cell.str.contains(_PLACEHOLDER)
    return frame.select(pl.when(says).then(cell)).to_series()


def _answered(cells: pl.Series, box: str | None) -> pl.Series:
    cell = pl.first()
    return cells.to_frame().select(pl.when(~is_empty_answer(cell, box)).then(cell)).to_series()


def _with_title_and_boxes(
    frame: pl.DataFrame, wrote_liked: pl.Series, wrote_disliked: pl.Series
) -> pl.DataFrame:
    title, body, liked, disliked = map(pl.col, ("title", "body", "liked", "disliked"))
    frame = frame.with_columns(
        title=pl.when(~title.str.contains(_ONLY_STARS)).then(title.str.replace(_LEADING_STARS, ""))
    )
    # Some sites make a missing title from the first words of the review.
    is_excerpt = body.str.starts_with(title.str.strip_chars_end(". ")).fill_null(False)
    marks_liked = _is_bare(liked)
    pieces = frame.select(
        pl.when(~is_excerpt).then(title),
        body,
        liked=pl.when(marks_liked).then("Liked: " + liked).otherwise(liked),
        disliked=pl.when(marks_liked | _is_bare(disliked))
        .then("Disliked: " + disliked)
        .otherwise(disliked),
    )
    # Where "Nothing" is all that a reviewer wrote, its box gives it a meaning.
    alone = (
        pl.when(wrote_disliked & ~wrote_liked)
        .then(pl.lit("No complaints."))
        .when(wrote_liked & ~wrote_disliked)
        .then(pl.lit("I liked nothing."))
    )
    return frame.with_columns(text=pl.coalesce(pl.lit(_joined(pieces.get_columns())), alone))


def _is_bare(box: pl.Expr) -> pl.Expr:
    return (box.str.count_matches(r"\s") < _BARE_PHRASE_WORDS).fill_null(False)


def _joined(parts: list[pl.Series]) -> pl.Series:
    """Join parts as sentences: each but the last ends in a stop."""
    text = parts[0]
    for part in parts[1:]:
        left, right = pl.col("left"), pl.col("right")
        stop = pl.when(left.str.contains(r"[.!?,;:。\uff01\uff1f]$")).then(pl.lit(" "))
        both = left + stop.otherwise(pl.lit(". ")) + right
        pair = pl.DataFrame({"left": text, "right": part})
        text = pair.select(pl.coalesce(both, left, right)).to_series()
    return text
