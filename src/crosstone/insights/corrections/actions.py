"""Carrying out one correction, and filling in what it needs to hold in another analysis."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from crosstone.insights.corrections import quote_actions, theme_actions
from crosstone.insights.corrections.correction import (
    ADD,
    MERGE,
    MOVE,
    REMOVE,
    RENAME,
    TONE,
    Correction,
)
from crosstone.insights.corrections.finding import (
    NO_QUOTE,
    NO_REVIEW,
    NONE_NEAR,
    UnmatchedError,
    named,
    opinions_meant,
    typical_quotes,
)
from crosstone.insights.corrections.ledger import Ledger, Step

#: From a table of `record` and `quote` to the quotes without personal data.
Mask = Callable[[pl.DataFrame], list[str]]


@dataclass(frozen=True)
class Outcome:
    """What a correction did.

    Attributes
    ----------
    correction : Correction
        The correction as it is kept, with its kind and examples filled in.
    changed : int
        How many opinions it changed, or how many reviews it labelled.
    problem : str or None
        Why it matched nothing. None if it was applied.
    from_earlier_file : bool
        Whether it matched nothing only because it is about the reviews of an earlier file.
    stand_ins : mapping of str to list of str
        For each name in the correction that no theme has, the themes that were taken for it.
    """

    correction: Correction
    changed: int = 0
    problem: str | None = None
    from_earlier_file: bool = False
    stand_ins: Mapping[str, list[str]] = field(default_factory=dict, hash=False)

    def __str__(self) -> str:
        """The correction, and the themes that it applied to if they have other names."""
        notes = (
            f' (there is no "{name}", so it applies to "' + '" and "'.join(themes) + '")'
            for name, themes in self.stand_ins.items()
        )
        return f"{self.correction}{''.join(notes)}"


def apply(
    ledger: Ledger, wanted: Correction, mask: Mask, taken: Collection[str], is_new: bool
) -> tuple[Ledger, Outcome]:
    """Carry out any correction but a label.

    Parameters
    ----------
    ledger : Ledger
        The opinions and themes so far.
    wanted : Correction
        What to do.
    mask : callable
        What takes personal data out of the quotes that are kept with it.
    taken : collection of str
        The themes that other corrections name, which this one's examples can't stand for.
    is_new : bool
        Whether it was made on this very analysis, so that a part of a quote is enough.
    """
    try:
        if is_new and wanted.quote:
            wanted = _with_whole_quote(ledger, wanted, mask)
        if is_new and wanted.action == ADD:
            wanted = replace(wanted, examples=[_masked(ledger, e, mask) for e in wanted.examples])
        wanted = _with_examples(ledger, wanted, mask)
        if wanted.action == ADD:
            after = theme_actions.add(ledger, wanted)
        elif wanted.action == MOVE:
            after = quote_actions.move(ledger, wanted, taken)
        elif wanted.action == TONE:
            after = quote_actions.tone(ledger, wanted)
        else:
            after = theme_actions.rename_or_remove(ledger, wanted, taken)
    except UnmatchedError as error:
        return ledger, Outcome(wanted, problem=str(error))
    themes, kinds = (ledger.opinions[c].ne_missing(after.opinions[c]) for c in ("theme", "kind"))
    is_empty = wanted.action == ADD and not len(
        after.where(pl.col("theme") == after.steps[-1].correction.theme)
    )
    problem = _why_empty(after, wanted) if is_empty else None
    stand_ins = _stand_ins(wanted, after.steps[len(ledger.steps) :], after.opinions.filter(themes))
    return after, Outcome(wanted, int((themes | kinds).sum()), problem, stand_ins=stand_ins)


def inherited(outcome: Outcome) -> Outcome:
    """For a correction that came with a saved model, whose quotes a new file seldom has."""
    if not (outcome.problem or "").startswith((NO_QUOTE, NO_REVIEW, NONE_NEAR)):
        return outcome
    return replace(outcome, problem="it is about an earlier file's reviews", from_earlier_file=True)


def _stand_ins(
    wanted: Correction, steps: Sequence[Step], changed: pl.DataFrame
) -> dict[str, list[str]]:
    """A theme is found by its examples once its name has gone, as when a rename is undone."""
    found = {}
    if wanted.theme and wanted.action in (RENAME, MERGE, REMOVE):
        found[wanted.theme] = list(dict.fromkeys(step.correction.theme or "" for step in steps))
    if wanted.to and wanted.action in (MERGE, MOVE):
        found[wanted.to] = changed["theme"].drop_nulls().unique(maintain_order=True).to_list()
    return {
        name: themes
        for name, themes in found.items()
        if themes and name.casefold() not in map(str.casefold, themes)
    }


def _why_empty(after: Ledger, added: Correction) -> str:
    if rival := theme_actions.rival(after):
        advice = ", so rename that theme, or give quotes from this file as examples"
        return f'the opinions near it are nearer to the theme "{rival}"{advice}'
    return NONE_NEAR + (" or its examples" if added.examples else ", so it needs example quotes")


def _with_whole_quote(ledger: Ledger, wanted: Correction, mask: Mask) -> Correction:
    found = ledger.quoted(opinions_meant(ledger, wanted, in_part=True))
    if found.is_empty():
        return wanted
    if (count := found["plain"].n_unique()) > 1:
        raise UnmatchedError(f"{count:,} quotes have these words: give more of it, or its record")
    if wanted.action == TONE and (found["kind"] != wanted.to).any():
        found = found.filter(pl.col("kind") != wanted.to)
    if wanted.action == MOVE:
        of_kind = [each.kind for each in named(ledger, wanted.to or "", None, wanted.question)]
        found = found.sort(~pl.col("kind").is_in(of_kind), maintain_order=True)
    quote = mask(found.head(1).select("record", "quote"))[0]
    return replace(wanted, quote=quote, kind=found["kind"][0])


def _masked(ledger: Ledger, example: str, mask: Mask) -> str:
    is_it = ledger.words.select("quote").compute(pl.col("quote") == example).to_series()
    found = ledger.quoted(is_it.arg_true().head(1).to_numpy()).select("record", "quote")
    return mask(found)[0] if len(found) else example


def _with_examples(ledger: Ledger, wanted: Correction, mask: Mask) -> Correction:
    if wanted.action in (ADD, TONE):
        return wanted
    if wanted.action != MOVE and not wanted.examples:
        found = named(ledger, wanted.theme or "", wanted.kind, wanted.question)
        if len(found) == 1:
            examples = mask(typical_quotes(ledger, found[0]))
            wanted = replace(wanted, kind=found[0].kind, examples=examples)
    if wanted.action in (MERGE, MOVE) and wanted.to and not wanted.to_examples:
        found = named(ledger, wanted.to, wanted.kind, wanted.question)
        if len(found) == 1:
            wanted = replace(wanted, to_examples=mask(typical_quotes(ledger, found[0])))
    return wanted
