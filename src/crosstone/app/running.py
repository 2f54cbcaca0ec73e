"""While an analysis runs: starting it, its progress in words, and cancelling it."""

import time
from typing import Any

from fastapi import APIRouter

from crosstone.app.desk import AtDesk
from crosstone.app.store import MissingError
from crosstone.errors import CrosstoneError
from crosstone.jobs.inputs import ReadAs
from crosstone.progress import Step

router = APIRouter()

# Before this, a step's speed says too little about the rest of it.
_SETTLING_SECONDS = 1.5
_PLAIN_WORDS = {
    **dict.fromkeys(("Reading", "Encoding"), "Reading the reviews"),
    "Asking the teacher": "Taking a closer look at the hard ones",
}


@router.post("/analyses/{key}/job")
def start(desk: AtDesk, key: str) -> None:
    store, entry = desk.store, desk.store.read(key)
    if store.is_finished(key):
        return
    reviews = [ReadAs(store.path(key, file), file.choices) for file in entry.files]
    arguments = {"reviews": reviews, "out": store.results(key), **vars(desk.choices)}
    if entry.earlier:
        try:
            arguments["model"] = store.results(entry.earlier) / "model"
        except MissingError:
            with store.changing(key) as entry:
                entry.earlier = None
            raise CrosstoneError(
                "The analysis to compare with has been deleted. Choose another, or start again "
                "to do without."
            ) from None
    desk.runner.start(key, arguments)


@router.delete("/analyses/{key}/job")
def cancel(desk: AtDesk, key: str) -> None:
    desk.runner.cancel(key)


@router.get("/analyses/{key}/job")
def status(desk: AtDesk, key: str) -> dict[str, Any]:
    """`share` is null while there is nothing to measure."""
    job = desk.runner.job(key)
    if job is None or job.error:
        return {"busy": False}
    shown = {"busy": True, "doing": "Getting ready", "share": None, "count": "", "left": ""}
    if job.started is None:
        return shown | {"doing": "Waiting for another analysis to finish", "elapsed": ""}
    shown["elapsed"] = f"{_duration(time.monotonic() - job.started)} so far."
    return shown | _described(job.step) if job.step else shown


def _described(step: Step) -> dict[str, Any]:
    if step.done == step.total:
        return {"doing": "Putting it together"}
    doing = _PLAIN_WORDS.get(step.description, step.description)
    if doing.startswith(("Downloading", "Preparing")):
        doing = f"{doing.split()[0]} a model, which is needed only once"
    if not step.total:
        return {"doing": doing}
    left = ""
    if step.done and step.seconds > _SETTLING_SECONDS:
        seconds = step.seconds * (step.total - step.done) / step.done
        left = f"About {_duration(5 * (seconds // 5 + 1))} left in this step"
    count = f"{step.done:,} of {step.total:,} {step.unit}"
    return {"doing": doing, "share": step.done / step.total, "count": count, "left": left}


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 100 else f"{minutes // 60} h {minutes % 60} min"
