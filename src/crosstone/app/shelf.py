"""The list of analyses."""

import datetime
from dataclasses import dataclass
from typing import Any

from crosstone.app.desk import Desk
from crosstone.errors import CrosstoneError


@dataclass(frozen=True)
class Listed:
    """A finished analysis has a `summary`, and any other a `state` in words."""

    key: str
    name: str
    created: datetime.datetime | None = None
    summary: dict[str, Any] | None = None
    state: str = ""
    is_draft: bool = False


def listed(desk: Desk) -> list[Listed]:
    """Newest first. One that can't be opened is listed too, so that it can be deleted."""
    return [one(desk, key) for key in desk.store.keys()]  # noqa: SIM118


def one(desk: Desk, key: str) -> Listed:
    """It has no `created` if it is gone, or can't be opened."""
    try:
        entry = desk.store.read(key)
        created = entry.created.astimezone()
        if desk.store.is_finished(key):
            return Listed(key, entry.name, created, desk.opened.summary(key))
    except CrosstoneError as error:
        return Listed(key, key, state=str(error))
    if desk.runner.is_busy(key):
        return Listed(key, entry.name, created, state="Being analysed")
    return Listed(key, entry.name, created, is_draft=True)
