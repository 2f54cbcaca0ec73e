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
_PAGE_TOP = r"^(?:The media could not be loaded\.|✅ ?Trip Verified ?\||Not Verified ?\|)"
_PAGE_END = r"(?:(?:\n|\.\.\. ?)(?:Read more|Show more|More)|READ MORE)$"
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
# Cleaning removes control characters, so this one is free to mark where two parts meet.
_JOINT = "\x01"
_STOPS = {f"{stop}{_JOINT}": f"{stop} " for stop in ".!?,;:。！？"} | {_JOINT: ". "}
_NULL = pl.lit(None, pl.String)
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
    found = [_fields(part, columns) for _, part in cells.group_by(parts, maintain_order=True)]
    fields = pl.concat(found or [_fields(cells, columns)], rechunk=False)
    return fields.drop("has_words"), int(fields["has_words"].sum())


def _fields(cells: pl.DataFrame, columns: TextColumns) -> pl.DataFrame:
    is_huge = pl.all().str.len_chars() > MAX_RAW_CHARS
    scored = cells[[*columns.text, *filter(None, [columns.title])]]
    overlong = scored.select(pl.any_horizontal(is_huge).fill_null(False)).to_series()
    written = _written(cells.select(pl.when(~is_huge).then(pl.all())), columns)
    texts = pl.exclude("title")
    has_words = texts.str.contains(_SAYS_SOMETHING) & ~texts.str.contains(_ABSENT)
    has_words = pl.lit(written.select(pl.any_horizontal(has_words) | overlong).to_series())
    too_long = (pl.col("text").str.len_chars() > MAX_REVIEW_CHARS) | overlong
    note = pl.when(too_long).then(pl.lit(TOO_LONG)).when(pl.col("text").is_null())
    return _composed(_said(written), columns).select(
        pl.when(~too_long).then(pl.all()), note=note.then(pl.lit(NO_TEXT)), has_words=has_words
    )


def _written(cells: pl.DataFrame, columns: TextColumns) -> pl.DataFrame:
    """The writer's cleaned words: the text columns by their position, and then "title"."""
    replies = [_normalised(cells[name]) for name in columns.replies if name not in columns.text]

    def own(name: str) -> pl.Series:
        # Scrapers keep each box's label, as in "Pros: cheap".
        texts = _normalised(cells[name].str.strip_prefix(f"{name}:" if columns.text[1:] else ""))
        if name not in columns.replies:
            for known in replies:
                texts = list(map(without_known_reply, texts, known))
            texts = own_words(texts, keep_whole=False)
        return pl.Series(texts, dtype=pl.String)

    written = pl.DataFrame({str(i): own(name) for i, name in enumerate(columns.text)})
    return written.with_columns(title=own(columns.title) if columns.title else _NULL)


def _normalised(cells: pl.Series) -> list[str]:
    # Doubled spaces are most of what needs cleaning, and polars is the quicker at them.
    return normalise(cells.str.replace_all("  +", " ").fill_null("").to_list())


def _said(cells: pl.DataFrame) -> pl.DataFrame:
    """Only the reviewer's words: no placeholder, no "Read more", and a translation only once."""
    cell = pl.all()
    cells = cells.select(cell.str.extract(_TRANSLATION).fill_null(cell))
    cells = cells.select(
        cell.str.replace(_PAGE_TOP, "").str.replace(_PAGE_END, "").str.strip_chars()
    )
    says = cell.str.contains(_SAYS_SOMETHING) & ~cell.str.contains(_PLACEHOLDER)
    return cells.select(pl.when(says).then(cell))


def _composed(said: pl.DataFrame, columns: TextColumns) -> pl.DataFrame:
    """Each record's title, body, liked, disliked and answers, and the text that they make."""
    box_of = dict.fromkeys(columns.liked, "liked") | dict.fromkeys(columns.disliked, "disliked")
    cells = [(pl.nth(i), box_of.get(name)) for i, name in enumerate(columns.text)]
    kept = said.with_columns(
        pl.when(~is_empty_answer(cell, box)).then(cell)
        for cell, box in cells
        if box or columns.questions
    )
    parts = {
        part or "body": _joined(*(cell for cell, box in cells if box == part))
        for part in (None, "liked", "disliked")
    }
    fields = kept.select(**parts, title="title").with_columns(text="body")
    if columns.title or cells[1:] or box_of:
        wrote = said.select("title", **parts).select(pl.col("liked", "disliked").is_not_null())
        fields = _with_title_and_boxes(fields, *wrote)
    if not columns.questions:
        return fields
    answers = pl.concat_list(
        pl.struct(question=pl.lit(question), text=cell, box=pl.lit(box, pl.String))
        for question, (cell, box) in zip(columns.questions.values(), cells, strict=True)
    )
    is_given = pl.element().struct.field("text").is_not_null()
    return fields.hstack(kept.select(answers=answers.list.filter(is_given)))


def _with_title_and_boxes(
    frame: pl.DataFrame, wrote_liked: pl.Series, wrote_disliked: pl.Series
) -> pl.DataFrame:
    title, body, liked, disliked = map(pl.col, ("title", "body", "liked", "disliked"))
    frame = frame.with_columns(
        title=pl.when(~title.str.contains(_ONLY_STARS)).then(title.str.replace(_LEADING_STARS, ""))
    )
    # Some sites make a missing title from the first words of the review.
    is_excerpt = body.str.starts_with(title.str.strip_chars_end(". ")).fill_null(False)
    is_bare = [box.str.count_matches(r"\s") < _BARE_PHRASE_WORDS for box in (liked, disliked)]
    text = _joined(
        pl.when(~is_excerpt).then(title),
        body,
        pl.when(is_bare[0]).then("Liked: " + liked).otherwise(liked),
        pl.when(is_bare[0] | is_bare[1]).then("Disliked: " + disliked).otherwise(disliked),
    )
    # Where "Nothing" is all that a reviewer wrote, its box gives it a meaning.
    no_complaints = pl.when(wrote_disliked & ~wrote_liked).then(pl.lit("No complaints."))
    no_praise = pl.when(wrote_liked & ~wrote_disliked).then(pl.lit("I liked nothing."))
    return frame.with_columns(text=pl.coalesce(text, no_complaints, no_praise))


def _joined(*parts: pl.Expr) -> pl.Expr:
    """Join parts as sentences: each but the last ends in a stop."""
    if len(parts) < 2:
        return parts[0] if parts else _NULL
    marked = pl.concat_str(parts, separator=_JOINT, ignore_nulls=True)
    return marked.str.replace_many(_STOPS, leftmost=True).replace("", None)
