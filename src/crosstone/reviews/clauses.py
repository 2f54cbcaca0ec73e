"""Reviews cut into clauses, each of which usually holds one opinion.

The rules are regular expressions that polars applies to whole columns. A text is first cut at
every place where a clause might start, and the cuts that start none are then closed again.
"""

import polars as pl

BOXES = ("title", "body", "liked", "disliked")

# Cleaning removes control characters, so these two are free to mark cuts.
_CUT, _KEEP = "\x01", "\x02"
_END = r"(?-u:\b)"
_LONGEST = 300

_ABBREVIATION = (
    rf"({_END}(?i:mrs?|ms|dr|prof|st|mt|vs|e\.g|i\.e|approx|incl|esp|[ap]\.m|u\.s|z\.b)"
    r"| [A-HJ-Z])(\.) "
)
_SENTENCE_END = r"""([.!?]+["')]* |\n|[。！？]+)"""
_UNSPACED_END = r"([a-z]{2}[.!?]+|[a-z]\.\.+)([A-Z][a-z ])"
# Some exports strip all punctuation, which leaves capitals to show where sentences begin.
_BEFORE_NAME = rf"({_END}(?:the|an?|in|at|to|of|from|by|on|near|for|with|and|or|[A-Z][A-Za-z]*)) "
_CAPITAL = r"([a-z0-9] )([A-Z][a-z])"
_CAPITAL_OPENER = r"([a-z] )((?:The|We|Our|It|They|There|This) [a-z])"
_CONTRAST = (
    "but|however|although|even though|even tho|though|whereas|except|albeit|apart from|aside from"
    "|despite|unfortunately|shame about|until it|until i|just wish|(?:just|if) a (?:little|bit)"
    "|aber|jedoch|allerdings|mais|cependant|pero|aunque|sin embargo|però|porém|maar|tetapi|tapi"
    "|namun|но"
)
_CONCESSION = r"^(?:although|even though|though|while|despite|other than|apart from|aside from) "
_NO_CONTRAST = rf"(?i){_END}(nothing|anything|everything|help|all|choice|option|least) (but) "
_TURN = rf"\(? ?(?:{_CONTRAST})[ ,]|但|不过|可是|แต่"

_VERB = (
    r"(?:is|was|are|were|has|had|have|does|did|do|would|could|will|can|wo|ca)(?:n'?t|n t)?"
    r"|seems|looks|feels|felt|works|tastes|smells|smelt|makes|made|gets|got|comes|came"
    r"|takes|took|keeps|kept|broke|runs|ran|needs|lasts|gave|went|loves?|[a-z]{3,}ed"
)
_DEGREE = r"(?:(?:very|really|super|extremely|so|too|quite|pretty|a bit|a little|an?) )*"
_VERDICT = (
    "great|good|excellent|nice|lovely|wonderful|amazing|fantastic|perfect|beautiful|awesome|superb"
    "|friendly|helpful|clean|comfortable|comfy|spacious|delicious|tasty|easy|fast|quick|free"
    "|spotless|quiet|cheap|reasonable|decent|bad|poor|terrible|awful|horrible|rude|dirty|filthy|noisy|slow|small|tiny"
    "|cold|broken|uncomfortable|unfriendly|unhelpful|overpriced|expensive|weak|no"
)
VERDICTS = _VERDICT.split("|")
_LINK = r"^(?:(?:and|while|yet|&|then|also|plus) )*"
_HAS_SUBJECT = (
    rf"{_LINK}(?:(?:i|we|it|they|there|he|she)[' ] ?[a-z]"
    rf"|(?:the|our|my|their|his|her|this) (?:[^ ]+ ){{1,3}}(?:{_VERB}){_END}"
    rf"|(?:[^ ]+ ){{1,2}}(?:is|was|are|were)(?:n'?t|n t)?{_END})"
)
_DEPENDS = rf"{_LINK}(?:which|who|that|where|when|if|as|because|since|so|unless|until|after) "
_AWAITS_MAIN_CLAUSE = rf"^(?:(?:{_CONTRAST}|and) )?(?:if|when|as|because|since|once|after|unless) "
_NOTE = (
    rf"{_LINK}(?:{_DEGREE}(?:{_VERDICT}) [a-z]+|(?:the )?[a-z]+ (?:very|too) [a-z]+"
    rf"|the [a-z]+ (?:{_VERDICT}){_END})"
)
_AWAITS_NOUN = rf"(?:^|{_END}(?:an?|the|with|and|of|had|has) ){_DEGREE}[^ ]+ ?,? ?$"
_ONLY_SUBJECT = r"^(?:the|our|my|this) [a-z]+[ ,]*$"
_FRAGMENT = (
    rf"^[( ]*(?:(?:{_CONTRAST}|and|yet)[ ,]+)*(?:(?:it|its|they|theyre|both|he|she)[' ]"
    rf"|(?:{_VERB}|not|very|too|quite|rather|overly|a bit|a little|slightly) "
    rf"|{_DEGREE}[a-z]+[^a-z]*$)"
)
_SUBJECT = rf"^(.*?)(?:{_END}(?:is|was|are|were|seem(?:s|ed)?|looks|feels)(?:n'?t|n t)?{_END}|$)"
_EMPTY_ANSWER = (
    r"(?i)^(?:absolutely |really |there (?:is|was) )?(?:nothing|none|nil|n/?a)"
    r"(?: (?:really|much|at all|in particular|to \w+(?: about)?))*\W*$"
)


def split_clauses(fields: pl.DataFrame) -> pl.DataFrame:
    """The clauses of cleaned reviews, in order. No review affects another's clauses.

    `fields` needs `text`, and may have `title`, `body`, `liked` and `disliked`. The columns are
    `record` (from 1), `box` (one of those four), `clause`, `quote` (the review's words, enough to
    stand alone), `subject` (for a fragment such as "but slow", what the clause before was about)
    and `turns` (it is set against the clause before).
    """
    pieces = _pieces(_sentences(_passages(fields)))
    clauses = (
        pieces.group_by(_starts_clause().cum_sum().alias("number"), maintain_order=True)
        .agg(pl.col("record", "box", "opens").first(), clause=pl.col("piece").str.join(""))
        .with_columns(words=_lower("clause"))
    )
    words, goes_on = pl.col("words"), ~pl.col("opens")
    is_fragment = goes_on & words.str.contains(_FRAGMENT)
    with_context = pl.col("clause").shift() + pl.col("clause")
    is_short = with_context.str.len_chars() <= _LONGEST
    quote = pl.when(is_fragment & is_short).then(with_context).otherwise("clause")
    subject = words.shift().str.extract(_SUBJECT).str.replace_all(f"{_END}(?:{_VERDICT}){_END}", "")
    concedes = words.str.contains(_CONCESSION) & pl.col("opens")
    turns = (words.str.contains(rf"^(?:{_TURN})") & ~concedes) | (goes_on & concedes.shift())

    is_empty_answer = pl.col("box").is_in(BOXES[2:]) & pl.col("clause").str.contains(_EMPTY_ANSWER)
    has_previous = (pl.col("record") == pl.col("record").shift()).fill_null(False)
    return (
        clauses.select(
            "record",
            "box",
            _trimmed(pl.col("clause")),
            quote=_trimmed(quote),
            subject=pl.when(is_fragment).then(subject),
            turns=turns,
        )
        .filter(
            pl.col("clause").str.contains(r"[\p{L}\p{Extended_Pictographic}]"), ~is_empty_answer
        )
        .with_columns(pl.when(has_previous).then("subject"), pl.col("turns") & has_previous)
    )


def _passages(fields: pl.DataFrame) -> pl.DataFrame:
    """A row for each box that a scored review fills."""
    absent = [pl.lit(None).alias(box) for box in BOXES if box not in fields.columns]
    boxes = fields.with_columns(absent).select(pl.col("text", *BOXES).cast(pl.String))
    title, body = pl.col("title"), pl.col("body")
    # Some sites make a missing title from the first words of the review.
    is_excerpt = body.str.starts_with(title.str.strip_chars_end(". ")).fill_null(False)
    # Where there are boxes, `text` is made from them, and may hold words that the reader added.
    if "body" not in fields.columns:
        is_boxed = pl.any_horizontal(pl.col("liked", "disliked").is_not_null())
        boxes = boxes.with_columns(
            title=pl.when(is_boxed).then(title), body=pl.when(~is_boxed).then("text")
        )
    return (
        boxes.with_row_index("record", 1)
        .filter(pl.col("text").is_not_null())
        .with_columns(title=pl.when(~is_excerpt).then(title))
        .unpivot(BOXES, index="record", variable_name="box", value_name="passage")
        .drop_nulls()
        .sort("record", maintain_order=True)
    )


def _sentences(passages: pl.DataFrame) -> pl.DataFrame:
    passage = pl.col("passage")
    unpunctuated = pl.when(~passage.str.contains(r"[.,!?]")).then(passage)
    by_capitals = unpunctuated.str.replace_all(_BEFORE_NAME, f"${{1}}{_KEEP}").str.replace_all(
        _CAPITAL, f"${{1}}{_CUT}${{2}}"
    )
    marked = (
        pl.coalesce(by_capitals.str.replace_all(_KEEP, " "), passage)
        .str.replace_all(_CAPITAL_OPENER, f"${{1}}{_CUT}${{2}}")
        .str.replace_all(_ABBREVIATION, f"${{1}}${{2}}{_KEEP}")
        .str.replace_all(_SENTENCE_END, f"${{0}}{_CUT}")
        .str.replace_all(_UNSPACED_END, f"${{1}}{_CUT}${{2}}")
        .str.replace_all(_NO_CONTRAST, f"${{1}}{_KEEP}${{2}} ")
    )
    sentences = passages.select("record", "box", sentence=marked.str.split(_CUT)).explode(
        "sentence"
    )
    # Text without full stops is cut by length, so that no quote is a page long.
    sentence = pl.col("sentence")
    run_on = pl.when(sentence.str.len_chars() > 2 * _LONGEST).then(sentence)
    parts = run_on.str.extract_all(rf".{{1,{_LONGEST}}}(?:\s|$)|.{{{_LONGEST}}}")
    return sentences.with_columns(sentence=pl.coalesce(parts, pl.concat_list(sentence))).explode(
        "sentence"
    )


def _pieces(sentences: pl.DataFrame) -> pl.DataFrame:
    """Cut after punctuation and before conjunctions. `opens` marks a sentence's first piece."""
    marked = (
        pl.col("sentence")
        .str.replace_all(r"[,;] |-+ |—|[，；]", f"${{0}}{_CUT}")
        .str.replace_all(rf"(?i) (\(? ?(?:{_CONTRAST}|and|while|&) )", f" {_CUT}${{1}}")
        .str.replace_all("但|不过|可是|แต่", f"{_CUT}${{0}}")
        .str.replace_all(_KEEP, " ", literal=True)
    )
    return (
        sentences.with_row_index("number")
        .select("number", "record", "box", piece=marked.str.split(_CUT))
        .explode("piece")
        .filter(pl.col("piece") != "")
        .with_columns(opens=pl.col("number").is_first_distinct())
    )


def _starts_clause() -> pl.Expr:
    words, opens = _lower("piece"), pl.col("opens")
    before = words.shift()
    is_note = words.str.contains(_NOTE)
    has_verb = words.str.contains(rf"{_END}(?:{_VERB}){_END}|'(?:s|m|re|ve) ")
    new_subject = words.str.contains(_HAS_SUBJECT) & ~words.str.contains(_DEPENDS)
    follows_statement = _earlier_in_sentence(
        has_verb | is_note | new_subject | words.str.contains(_CONCESSION)
    )
    new_note = is_note & ~before.str.contains(_AWAITS_NOUN)
    is_aside = words.str.contains(rf"{_LINK}(?:i|we) [a-z]+[^a-z]*$")
    new_statement = new_subject & follows_statement & ~is_aside
    # In "the food, however, was awful" nothing new starts; in "however, we slept" it does.
    is_link = words.str.contains(rf"^(?:{_CONTRAST}|and|yet)[^\p{{L}}]*$")
    starts = (
        words.str.contains(rf"^(?:{_TURN})") & ~is_link & ~before.str.contains(_ONLY_SUBJECT)
        | before.str.contains(r"(?:[;；，]|; )$")
        | (new_statement & ~before.str.contains(_AWAITS_MAIN_CLAUSE))
        | new_note
    )
    # A link goes with the clause that it introduces.
    interrupts = (
        follows_statement & words.str.starts_with("however") & (~opens).shift(-1, fill_value=False)
    )
    introduces = is_link & (interrupts | (starts & ~opens).shift(-1, fill_value=False))
    return opens | ((starts | introduces) & ~is_link.shift(fill_value=False))


def _earlier_in_sentence(flag: pl.Expr) -> pl.Expr:
    earlier = flag.cum_sum() - flag
    return earlier > pl.when("opens").then(earlier).forward_fill()


def _lower(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase()


def _trimmed(clause: pl.Expr) -> pl.Expr:
    bare = clause.str.strip_chars(" \n,;-—，；")
    return bare.str.replace(r"(?i)^(?:(?:but|and|however|&)[ ,]+)+", "")
