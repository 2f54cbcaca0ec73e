"""Answers that say nothing, such as "n/a", or "all good" where faults were asked for."""

import polars as pl

_NOTHING = (
    r"no(?:thing?|ne|pe|n)?|nil|not a thing|not applicable|n ?a|not (?:much|really)|nada|ningun[oa]"
    r"|rien|aucune?|ras|nichts|nix|nein|keine|niente|nulla|nessuno|não|niets|niks|nee|geen|nic|nie"
    r"|tidak ada|ничего|нет"
)
_PADDING = (
    r"absolutely|really|honestly|actually|literally|there (?:was|is|were|are)|(?:i|we) ha(?:ve|d)"
    r"|at all|so far|yet|to be honest|whatsoever|in particular|major|du tout|thanks|thank you"
    r"|(?:at|for) (?:the moment|this time|now)|right now"
)
_MORE = (
    r"much|else|more|comes to mind|(?:that )?(?:i|we) can think of|(?:further )?comments?"
    r"|to (?:say|add|mention|note|report)|à (?:signaler|redire|ajouter)"
)
_NO_ANSWER = (
    rf"(?:{_NOTHING})(?: (?:{_MORE}))*|(?:i )?(?:do ?n ?t know|am not sure)|not sure|idk|no idea"
    r"|(?:i |we )?(?:can ?not|can ?t|could ?n ?t|could not) (?:think of|find) (?:any|anything)"
)
_NO_COMPLAINT = (
    rf"(?:{_NOTHING})(?: (?:{_MORE}|negative|bad|wrong|not to like|real|suggestions?"
    r"|complaints?|cons|negatives|issues?|problems?|dislikes?|downsides?|improvements?|changes?"
    r"|to (?:dislike|complain|fault|improve|change)"
    r"|about(?: (?:it|this|the|our|my))?(?: (?:hotel|stay|property|place|product|app))?|here"
    r"|(?:that )?(?:i|we) (?:did ?n ?t like|did not like|do ?n ?t like|do not like|disliked?)))*"
    r"|(?:i |we )?(?:can ?not|can ?t|could ?n ?t|could not) fault (?:anything|a thing|it)"
    r"|(?:everything|all|it|it all)(?: was| is| s)? (?:just |very )?"
    r"(?:good|great|perfect|fine|excellent|ok|lovely|amazing|wonderful)"
    r"|(?:i |we )?(?:liked|loved|enjoyed) (?:everything|it all)|keep (?:it up|up the good work)"
    r"|(?:todo|tudo|tutto|tout|alles)(?: \w+)? (?:bien|bem|bene|gut|goed|ok|perfe\w+|parfait|super)"
)
_NO_PRAISE = rf"(?:{_NOTHING}) (?:good|positive|special|to like)"
_LONGEST = 150


def is_empty_answer(text: pl.Expr, box: str | None = None) -> pl.Expr:
    """Whether a text says nothing under its question or in its box: "liked", "disliked" or None."""
    phrase = _NO_ANSWER + {"liked": f"|{_NO_PRAISE}", "disliked": f"|{_NO_COMPLAINT}"}.get(
        box or "", ""
    )
    words = pl.when(text.str.len_bytes() <= _LONGEST).then(text).str.to_lowercase()
    words = words.str.replace_all(r"[^\p{L}\p{N}]+", " ").str.strip_chars()
    bare = words.str.replace_all(rf"\b(?:{_PADDING})\b ?", "").str.strip_chars()
    pattern = rf"^(?:{phrase})(?: (?:{phrase}))*$"
    return (words.str.contains(pattern) | bare.str.contains(pattern)).fill_null(False)
