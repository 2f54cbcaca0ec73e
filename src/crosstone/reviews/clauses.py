"""Reviews cut at sentence ends and at words of contrast, where no network finds the clauses."""

import polars as pl

# Cleaning removes control characters, so this one is free to mark cuts.
_CUT = "\x01"
_LONGEST = 300
_END = r"""[.!?]+["')]* |\n|; |[。！？，；]+"""
_CONTRAST = (
    r"(?i) (?:but|however|although|aber|jedoch|allerdings|mais|cependant|pero|aunque|sin embargo"
    r"|però|porém|maar|tetapi|tapi|namun|но)[ ,]|但是?|不过|可是|แต่"
)


def split_clauses(texts: pl.Series) -> pl.DataFrame:
    """Each `clause` of cleaned texts, in order, with its text's `record`, from 1."""
    clause = pl.col("clause")
    marked = clause.str.replace_all(_END, f"${{0}}{_CUT}").str.replace_all(_CONTRAST, _CUT)
    # Text without full stops is cut by length, so that no quote is a page long.
    run_on = pl.when(clause.str.len_chars() > 2 * _LONGEST).then(clause)
    parts = run_on.str.extract_all(rf".{{1,{_LONGEST}}}(?:\s|$)|.{{{_LONGEST}}}")
    return (
        texts.to_frame("clause")
        .with_row_index("record", 1)
        .with_columns(marked.str.split(_CUT))
        .explode("clause")
        .with_columns(clause=pl.coalesce(parts, pl.concat_list(clause)))
        .explode("clause")
        .with_columns(clause.str.strip_chars(" \n,;-—，；"))
        .filter(clause.str.contains(r"[\p{L}\p{Extended_Pictographic}]"))
    )
