"""Last time's counts under today's corrections, so that a correction is not taken for a change."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from crosstone.arrays import Ints
from crosstone.insights.corrections.ledger import Ledger, Theme

_Records: TypeAlias = defaultdict[Theme, Ints]

# A theme can be compared unless the corrections since then change more of its reviews than both.
_SHARE, _REVIEWS = 0.1, 2
_NONE = np.zeros(0, np.uint32)


def renamed_counts(snapshot: Mapping[str, Any], then: Ledger, now: Ledger) -> dict[str, Any]:
    """The snapshot with today's names, and as `uncompared` the themes that it can't speak for.

    Parameters
    ----------
    snapshot : mapping
        What `Findings.snapshot` gave last time.
    then, now : Ledger
        Today's opinions under the corrections of last time, and under today's.
    """
    before, after = _records(then), _records(now)
    subjects = [row for row in snapshot["subjects"] if row["theme"] is None]
    counted = {
        Theme(row["theme"], row["kind"], row["question"]): row
        for row in snapshot["subjects"]
        if row["theme"] is not None
    }
    parts = defaultdict(list)
    for theme in dict.fromkeys([*counted, *before]):
        origins = then.themes["origin"].gather(then.rows_of(theme))
        names = now.themes.filter(
            now.themes["origin"].is_in(origins.implode()), now.under(theme.question)
        )
        for name in set(names["theme"]) - {None} if len(origins) else [theme.name]:
            parts[theme._replace(name=name)].append(theme)

    uncompared = []
    for theme in dict.fromkeys([*parts, *after]):
        expected = np.unique(np.concatenate([_NONE, *(before[part] for part in parts[theme])]))
        rows = [counted[part] for part in parts[theme] if part in counted]
        moved = len(np.setxor1d(expected, after[theme]))
        if not parts[theme] or moved > max(_REVIEWS, _SHARE * len(expected)):
            uncompared.append([theme.question, theme.kind, theme.name])
        elif rows:
            # A review in two merged themes counts once. Today's overlap stands for last time's.
            apart = sum(len(before[part]) for part in parts[theme])
            counts = np.array([row["reviews"] for row in rows])
            total = np.rint(counts.sum(axis=0) * (len(expected) / apart if apart else 1))
            reviews = total.clip(counts.max(axis=0), snapshot["reviews"]).astype(int).tolist()
            subjects.append(rows[0] | {"theme": theme.name, "reviews": reviews})
    return {**snapshot, "subjects": subjects, "uncompared": uncompared}


def _records(ledger: Ledger) -> _Records:
    themed = ledger.opinions.select("theme", "kind", "question", "record").drop_nulls("theme")
    groups = themed.group_by("theme", "kind", "question", maintain_order=True)
    found = {Theme(*key): np.unique(rows["record"]) for key, rows in groups}
    return defaultdict(_NONE.copy, found)
