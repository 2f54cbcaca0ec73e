"""Before an analysis runs: taking its files, and settling how they are read."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import as_file, files
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ValidationError

from crosstone.app import shelf
from crosstone.app.desk import AtDesk, Desk
from crosstone.app.preview import preview
from crosstone.app.rendering import page
from crosstone.app.store import Store, Upload, check_upload
from crosstone.errors import CrosstoneError
from crosstone.reviews import Overrides

router = APIRouter()

_MOST_PROBLEMS = 3
_ENCODINGS = {
    "utf-8": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western, Windows",
    "mac-roman": "Western, Mac",
    "cp850": "Western, DOS",
    "cp1250": "Central European, Windows",
    "iso8859-2": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic, Windows",
    "koi8-r": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese, Windows",
    "euc-jp": "Japanese",
    "cp949": "Korean",
}


class Change(BaseModel):
    """New values for some of the `Overrides` of the files with these `numbers`."""

    numbers: list[int]
    choices: dict[str, Any]


def setup_page(request: Request, desk: Desk, key: str) -> HTMLResponse:
    entry, job = desk.store.read(key), desk.runner.job(key)
    seen = [(file, preview(desk.store.path(key, file), file.choices)) for file in entry.files]
    scales = {each.reading.scale for _, each in seen if each.reading and each.reading.scale}
    return page(
        request,
        "setup.html",
        key=key,
        entry=entry,
        files=seen,
        scales=sorted(scales),
        earlier=[each for each in shelf.listed(desk) if each.summary],
        encodings=_ENCODINGS,
        failure=job and job.error,
    )


@router.post("/analyses")
async def create(request: Request, desk: AtDesk, name: str) -> dict[str, str]:
    """A new analysis, of the file in the body."""
    key = desk.store.create()
    with desk.store.deleting_on_failure(key):
        await add_file(request, desk, key, name)
    return {"key": key}


@router.post("/example")
def create_example(desk: AtDesk) -> dict[str, str]:
    with as_file(files("crosstone") / "example.csv") as example:
        return {"key": desk.store.create_from([example])}


@router.post("/analyses/{key}/files")
async def add_file(request: Request, desk: AtDesk, key: str, name: str) -> None:
    """The body is the file itself, and goes to disk as it comes."""
    _check_is_draft(desk, key)
    check_upload(name, int(request.headers.get("content-length", 0)))
    with desk.store.adding(key, name) as path:
        with path.open("wb") as file:
            async for piece in request.stream():
                check_upload(name, file.tell() + len(piece))
                file.write(piece)
        _check_is_draft(desk, key)
    await run_in_threadpool(_read_like_last_time, desk.store, key, slice(-1, None))


@router.get("/analyses/{key}/readable")
def readable(desk: AtDesk, key: str) -> None:
    check_readable(desk.store, key)


def check_readable(store: Store, key: str) -> None:
    """A new analysis is worth keeping only if some file of it may have reviews."""
    problems = []
    for file in store.read(key).files:
        if not (seen := preview(store.path(key, file), file.choices)).is_hopeless:
            return
        problems.append(f"Can't read {file.name}. {seen.problem}")
    raise CrosstoneError(" ".join(problems[:_MOST_PROBLEMS]))


@router.delete("/analyses/{key}/files/{number}")
def remove_file(desk: AtDesk, key: str, number: int) -> None:
    _check_is_draft(desk, key)
    desk.store.remove(key, number)


@router.patch("/analyses/{key}/files")
def change_reading(desk: AtDesk, key: str, change: Change) -> None:
    _check_is_draft(desk, key)
    with desk.store.changing(key) as entry:
        for file in map(entry.file, change.numbers):
            changed = vars(file) | {"choices": vars(file.choices) | change.choices}
            try:
                file.choices = Upload.model_validate(changed).choices
            except ValidationError as error:
                raise CrosstoneError(f"{error.errors()[0]['msg']}.") from None


@router.put("/analyses/{key}/earlier")
def compare(desk: AtDesk, key: str, earlier: Annotated[str | None, Body(embed=True)]) -> None:
    _check_is_draft(desk, key)
    if earlier and not desk.store.is_finished(earlier):
        raise CrosstoneError("That analysis has no results to compare with.")
    with desk.store.changing(key) as entry:
        entry.earlier = earlier
    _read_like_last_time(desk.store, key, slice(None))


def _check_is_draft(desk: Desk, key: str) -> None:
    if desk.runner.is_busy(key) or desk.store.is_finished(key):
        raise CrosstoneError("This analysis has already started. Reload the page.")


def _read_like_last_time(store: Store, key: str, which: slice) -> None:
    """Next month's export needs the same answers, and has the same personal columns."""
    entry, inherited = store.read(key), {}
    with suppress(CrosstoneError):  # The earlier analysis has been deleted.
        if entry.earlier:
            inherited = _fitting_choices(store, key, entry.earlier, entry.files[which])
    if inherited:
        with store.changing(key) as entry:
            for file in entry.files:
                file.choices = inherited.get(file.number, file.choices)


def _fitting_choices(
    store: Store, key: str, earlier: str, new_files: Sequence[Upload]
) -> dict[int, Overrides]:
    """For each untouched file, the choices of an earlier one that has the same columns."""
    fitting = {}
    for old in store.read(earlier).files:
        if old.is_automatic:
            continue
        columns = list(preview(store.path(earlier, old), old.choices).samples)
        for new in new_files:
            if new.is_automatic:
                seen = preview(store.path(key, new), old.choices)
                if seen.reading and list(seen.samples) == columns:
                    fitting[new.number] = old.choices
    return fitting
