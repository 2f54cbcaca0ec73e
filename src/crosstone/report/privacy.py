"""What may be forwarded: no identifying columns, and no contact details inside a text."""

import re
from functools import reduce
from itertools import permutations

import polars as pl

from crosstone.insights.findings import Evidence
from crosstone.reviews.cells import as_text, without_nesting
from crosstone.reviews.clauses import OWNER_REPLY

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
_NAME_HEADER = re.compile("name|nom|apellido", re.I)
_MOST_CATEGORIES = 30
_ROWS_PER_CATEGORY = 5
_LONGEST_CATEGORY = 50


def masked(texts: pl.Series) -> pl.Series:
    """Remove e-mail addresses, phone numbers, and an owner's reply, which names the guest."""
    texts = texts.cast(pl.String).str.replace(OWNER_REPLY, "${1} [reply removed]")
    rows = texts.str.contains(_MAYBE_CONTACT).arg_true()
    return _replaced(texts, rows, [_without_contacts(text) for text in texts.gather(rows)])


def mask_columns(table: pl.DataFrame, evidence: Evidence, *columns: str) -> pl.DataFrame:
    """Remove contact details and the writer's own name from a table that has a `record` column."""
    headers = {column for reading in evidence.readings for column in reading.identifying}
    own = evidence.records.select(
        pl.selectors.by_name(headers, require_all=False) & pl.selectors.string()
    )
    # Any of these cells may be a name, and so may two of them together.
    parts = [header for header in own.columns if _NAME_HEADER.search(header)][:3]
    names = [*own, *(own[first] + " " + own[last] for first, last in permutations(parts, 2))]
    rows = table["record"].cast(pl.Int64) - 1
    return table.with_columns(
        reduce(_unsigned, (name.gather(rows) for name in names), masked(table[column]))
        for column in columns
    )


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
    for column in evidence.records.head(rows).select(~pl.selectors.nested()):
        if column.name in taken or _PERSONAL_HEADER.search(column.name):
            continue
        cells = as_text(without_nesting(column.to_frame()).to_series())
        values = cells.drop_nulls().unique()
        if (
            0 < len(values) <= min(_MOST_CATEGORIES, cells.count() // _ROWS_PER_CATEGORY)
            and (values.str.len_chars() <= _LONGEST_CATEGORY).all()
            and not values.str.contains(rf"{_MAYBE_CONTACT}|://").any()
        ):
            numbers = values.str.contains(r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$").all()
            kept.append(cells.cast(pl.Float64) if numbers else cells)
    return pl.DataFrame(kept)


def _unsigned(texts: pl.Series, names: pl.Series) -> pl.Series:
    names = names.str.strip_chars()
    text, name = (pl.lit(column).str.to_lowercase() for column in (texts, names))
    # One word, such as Rose or Will, could as well belong to the review.
    signed = name.str.contains(r"^\D{1,40} \D{1,40}$") & text.str.contains(name, literal=True)
    rows = pl.select(signed).to_series().arg_true()
    unsigned = [
        re.sub(rf"(?<!\w){re.escape(own)}(?!\w)", "[name removed]", review, flags=re.I)
        for review, own in zip(texts.gather(rows), names.gather(rows), strict=True)
    ]
    return _replaced(texts, rows, unsigned)


def _replaced(texts: pl.Series, rows: pl.Series, values: list[str]) -> pl.Series:
    return texts.clone().scatter(rows, values) if values else texts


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
