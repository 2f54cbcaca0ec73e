"""What all the app's routes work on."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from crosstone.app.opened import Opened
from crosstone.app.runner import Runner
from crosstone.app.store import Store
from crosstone.jobs.adaptation import Choices


@dataclass(frozen=True)
class Desk:
    store: Store
    opened: Opened
    runner: Runner
    choices: Choices


def _desk(request: Request) -> Desk:
    desk: Desk = request.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
