"""A table's rows as a worksheet's XML, made a column at a time. No cell is ever a formula."""

import datetime
from collections.abc import Iterator, Sequence

import polars as pl
from xlsxwriter.utility import xl_col_to_name

# Excel holds 32,767 UTF-16 units in a cell, and an emoji takes two.
_CELL_UNITS = 32_767
_CUT = " [… cut here]"
# Excel counts days from the first, but has a 29 February 1900 and no earlier year.
_DAY_ZERO, _FIRST_DATE = datetime.date(1899, 12, 30), datetime.date(1900, 3, 1)
_NOT_IN_XML = {*range(0x20), 0xFFFE, 0xFFFF} - {ord("\t"), ord("\n")}
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in _NOT_IN_XML
}
_BATCH_ROWS = 5_000


def cut_to_cell(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) // 2 < _CELL_UNITS:
        return text
    return units[: 2 * (_CELL_UNITS - len(_CUT) - 1)].decode("utf-16-le", "ignore") + _CUT


def rows_as_xml(table: pl.DataFrame, styles: Sequence[str]) -> Iterator[bytes]:
    """The rows below the header, in batches. `styles` has the number of each column's format."""
    row, cells = pl.col("row"), []
    for index, (column, style) in enumerate(zip(table, styles, strict=True)):
        # An empty cell is left out, except in a column for a person to fill in.
        content = _content(pl.col(str(index)), column.dtype) if column.count() else pl.lit("/>")
        cells.append(pl.format(f'<c r="{xl_col_to_name(index)}{{}}" s="{style}"{{}}', row, content))
    xml = pl.concat_str(pl.format('<row r="{}">', row), *cells, pl.lit("</row>"), ignore_nulls=True)
    # A header such as "*" would be read as a pattern.
    columns = {str(index): _fitting(column) for index, column in enumerate(table)}
    numbered = pl.DataFrame(columns).with_row_index("row", 2).cast({"row": pl.String})
    for batch in numbered.iter_slices(_BATCH_ROWS):
        yield batch.select(xml.str.join()).item().encode()


def _fitting(column: pl.Series) -> pl.Series:
    if column.dtype != pl.String:
        return column
    rows = (column.str.len_bytes() >= _CELL_UNITS).arg_true()
    values = [cut_to_cell(text) for text in column.gather(rows)]
    return column.clone().scatter(rows, values) if values else column


def _content(value: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """A cell from its type to its end, or null if it is empty."""
    if kind == pl.Date:
        days = _number((value - _DAY_ZERO).dt.total_days())
        return pl.when(value >= _FIRST_DATE).then(days).otherwise(_text(value))
    if kind.is_float():
        error = pl.lit(' t="e"><v>#NUM!</v></c>')
        return pl.when(~value.is_finite()).then(error).otherwise(_number(value))
    if kind == pl.Boolean:
        return _number(value.cast(pl.Int8))
    return _number(value) if kind.is_numeric() else _text(value)


def _number(value: pl.Expr) -> pl.Expr:
    return pl.format("><v>{}</v></c>", value)


def _text(value: pl.Expr) -> pl.Expr:
    # What already looks like an escape gets one for its underscore.
    text = value.cast(pl.String).str.replace_all(r"_(x[0-9a-fA-F]{4})(?-u:\B)", "_x005F_${1}")
    escaped = text.str.replace_many(_ESCAPES)
    return pl.format(' t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>', escaped)
