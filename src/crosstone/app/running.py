"""While an analysis runs: starting it, following it, and cancelling it."""

from typing import Any

from fastapi import APIRouter

from crosstone.app.desk import AtDesk
from crosstone.app.pace import Status, Workload
from crosstone.app.preview import preview
from crosstone.app.store import MissingError
from crosstone.errors import CrosstoneError
from crosstone.jobs.inputs import ReadAs

router = APIRouter()


@router.post("/analyses/{key}/job")
def start(desk: AtDesk, key: str) -> None:
    store, entry = desk.store, desk.store.read(key)
    if store.is_finished(key):
        return
    reviews = [ReadAs(store.path(key, file), file.choices) for file in entry.files]
    arguments = {"reviews": reviews, "out": store.results(key), **vars(desk.choices)}
    if entry.earlier:
        try:
            arguments["model"] = desk.opened.output(entry.earlier, "model")
        except MissingError:
            with store.changing(key) as entry:
                entry.earlier = None
            raise CrosstoneError(
                "The analysis to compare with has been deleted. Choose another, or start again "
                "to do without."
            ) from None
    seen = [preview(store.path(key, file), file.choices) for file in entry.files]
    with_text = sum(each.reading.with_text for each in seen if each.reading)
    characters = sum(each.characters for each in seen)
    desk.runner.start(key, arguments, Workload(with_text, characters, desk.choices.effort))


@router.delete("/analyses/{key}/job")
def cancel(desk: AtDesk, key: str) -> None:
    desk.runner.cancel(key)


@router.get("/analyses/{key}/job")
def status(desk: AtDesk, key: str) -> dict[str, Any]:
    job = desk.runner.job(key)
    if job is None or job.error:
        return {"busy": False}
    status = job.pace.status() if job.pace else Status("Waiting for another analysis to finish")
    return {"busy": True, **vars(status)}
