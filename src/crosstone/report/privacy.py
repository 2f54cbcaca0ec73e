"""What may be forwarded: no identifying columns, and no contact details or names in a text."""

import re

import polars as pl

from crosstone.insights.findings import Evidence
from crosstone.report.names import NAME_MASK, without_name
from crosstone.reviews import vocabulary as vocab
from crosstone.reviews.authors import without_stand_ins
from crosstone.reviews.cells import as_text, as_values, without_nesting

#: What stands for withheld words, in the files of this release and of earlier ones.
MASK = re.compile(r"\[(?:(?:name|e-mail|number|reply) removed|… cut here|\.\.\. cut here)\]")

_DIGITS = r"\d(?:\)?[ \xa0]?[.\-/‐-–]?[ \xa0]?\(?\d){6,40}"
_MAYBE_CONTACT = rf"[@＠]|[(\[]at[)\]]|{_DIGITS}"
_EMAIL = re.compile(r"[\w.%+'-]{1,64}(?:[@＠]| ?[(\[]at[)\]] ?)[\w-]{1,63}(?:\.[\w-]{2,63}){1,5}")
_NUMBER = re.compile(rf"\(?\+?\(?{_DIGITS}")
_NOT_PHONE = re.compile(
    r"""
    (?<![\d./]) (?<!\D\d\d-) (?<!^\d\d-) (?: (?:19|20)\d\d ([-./]) \d\d? \1 \d\d?     # 2024-05-12
                                  | \d\d? ([-./]) \d\d? \2 (?:19|20)?\d\d )  # 12.05.2024
        (?! \d | [./]\d | -\d\d(?![./]) )
    | (?<![\d.]) [0-2]?\d \. [0-5]\d (?![.\d])                              # 07.30
    | (?<![\d/]) \d\d? / (?:5|10) (?![\d/])                                 # 10/10
    """,
    re.VERBOSE,
)
_AMOUNT = re.compile(r"[1-9]\d{0,2}(?:[. \xa0]\d{3})*[. \xa0]000")
_LOCAL_NUMBER = re.compile(r"\d{3}-\d{3}[1-9]|\d{3}-\d\d[1-9]0|\d\d(?: \d\d){3}")
_CALL = re.compile(r"(?:call|phone|t[eé]l|ring|mobil|cell|text|whatsapp|contact|number)\D*$", re.I)

# The reader names the columns that identify people. This catches what it can't be sure of.
_PERSONAL_HEADER = re.compile(
    "name|nom|user|guest|author|reviewer|customer|client|mail|phone|address|city|zip|post|birth|"
    r"gender|sex|nationality|country|repl|respon|answer|agent|employee|\bby\b|_by|\bage\b|id$",
    re.I,
)
# A review of a hotel in Paris may say "Paris", even if its writer lives there.
_PLACE = frozenset({"location", "city", "town", "hometown", "origin", "state"})
_NO_NAME = (vocab.CONTACT - {"email", "mail"}).union(
    _PLACE, vocab.LINK, vocab.REPLY, vocab.ANSWER, vocab.OWNER, vocab.TRAIT
)
_NAMED_THING = _PLACE | {"room", "rate", "plan", "category", "file"}
_NAME_CELL = r"^(?:\S{1,60}\s+){0,5}\S{0,60}[^\s!?]$"
# These give a name away even where no column holds it.
_FULL_NAME = r"\p{Lu}[\p{L}'-]*(?:\.? \p{Lu}[\p{L}'-]*){0,3}"
_SELF_NAMED = (
    rf"((?i:\bmy name is) ){_FULL_NAME}",
    r"((?i:\b(?:regards|sincerely(?: yours)?|yours (?:truly|faithfully)|best wishes|cordialement"
    rf"|freundlichen grüßen|saludos|atentamente))(?:[,:]\s?|\n)){_FULL_NAME}\.?$",
)
_MOST_CATEGORIES = 30
_ROWS_PER_CATEGORY = 5
_LONGEST_CATEGORY = 50


def masked(texts: pl.Series) -> pl.Series:
    """Remove e-mail addresses and phone numbers."""
    texts = texts.cast(pl.String)
    rows = texts.str.contains(_MAYBE_CONTACT).arg_true()
    values = [_without_contacts(text) for text in texts.gather(rows)]
    return texts.clone().scatter(rows, values) if values else texts


def mask_columns(table: pl.DataFrame, evidence: Evidence, *columns: str) -> pl.DataFrame:
    """Remove contact details and the writer's own name from a table that has a `record` column."""
    names = _names(evidence, table["record"])
    return table.with_columns(_unsigned(masked(table[column]), names) for column in columns)


def harmless_columns(evidence: Evidence, rows: int) -> pl.DataFrame:
    """The first rows of those further input columns that hold a few much-repeated values.

    A room type or a sub-score passes. A name, an id or a reply can't, whatever its header says.
    """
    taken = {
        column
        for reading in evidence.readings
        for column in (
            *reading.identifying,
            *reading.text,
            *(reading.author, reading.title, reading.rating, reading.date, reading.group),
        )
    }
    kept = []
    for name, dtype in evidence.records.schema.items():
        if name in taken or dtype.is_nested() or _PERSONAL_HEADER.search(name):
            continue
        cells = as_text(without_nesting(evidence.records.select(name).head(rows)).to_series())
        values = cells.drop_nulls().unique()
        if (
            0 < len(values) <= min(_MOST_CATEGORIES, cells.count() // _ROWS_PER_CATEGORY)
            and (values.str.len_chars() <= _LONGEST_CATEGORY).all()
            and not values.str.contains(rf"{_MAYBE_CONTACT}|://").any()
        ):
            numbers = values.str.contains(r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$").all()
            kept.append(cells.cast(pl.Float64) if numbers else cells)
    return pl.DataFrame(kept)


def _names(evidence: Evidence, records: pl.Series) -> list[tuple[str, ...]]:
    """For each record, the cells that may hold its writer's name or a part of it."""
    headers = {
        header
        for reading in evidence.readings
        for header in reading.identifying
        if header == reading.author or _may_name(vocab.words_of(header))
    }
    texts = sorted(name for name in headers if evidence.records.schema.get(name) == pl.String)
    if not texts:
        return [()] * len(records)
    cells = evidence.records.select(*texts).gather(records - 1)
    columns = [without_stand_ins(as_values(column)) for column in cells]
    cell = pl.all().str.replace(r"(.)@.*", "$1")  # an address often spells its owner's name
    names = pl.DataFrame(columns).select(pl.when(cell.str.contains(_NAME_CELL)).then(cell))
    return [tuple(filter(None, row)) for row in names.iter_rows()]


def _may_name(header: frozenset[str]) -> bool:
    return not header & (_NAMED_THING if header & vocab.NAME else _NO_NAME)


def _unsigned(texts: pl.Series, names: list[tuple[str, ...]]) -> pl.Series:
    if any(names):
        pairs = zip(texts.to_list(), names, strict=True)
        unsigned = [without_name(text, name) if text and name else text for text, name in pairs]
        texts = pl.Series(texts.name, unsigned, dtype=pl.String)
    for pattern in _SELF_NAMED:
        texts = texts.str.replace_all(pattern, f"${{1}}{NAME_MASK}")
    return texts


def _without_contacts(text: str) -> str:
    if "@" in text or "＠" in text or "at)" in text or "at]" in text:
        text = _EMAIL.sub("[e-mail removed]", text)
    return _NUMBER.sub(_without_phone, text)


def _without_phone(match: re.Match[str]) -> str:
    number = match[0]
    digits = sum(map(str.isdigit, _NOT_PHONE.sub("", number)))
    announced = "+" in number or _CALL.search(
        match.string[max(0, match.start() - 20) : match.start()]
    )
    if (digits >= 7 and (announced or _LOCAL_NUMBER.fullmatch(number))) or (
        digits >= 9 and not _AMOUNT.fullmatch(number)
    ):
        return "(" * (number.count("(") > number.count(")")) + "[number removed]"
    return number
