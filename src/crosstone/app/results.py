"""A finished analysis: its report with the controls that correct it, and its downloads."""

import shutil
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.responses import FileResponse, HTMLResponse

from crosstone.app import shelf
from crosstone.app.desk import AtDesk, Desk
from crosstone.app.guard import content_policy
from crosstone.app.rendering import markup
from crosstone.app.store import MissingError
from crosstone.errors import CrosstoneError
from crosstone.insights.corrections import FILE_NAME, LABEL, Correction, Outcome
from crosstone.insights.corrections.correction import ADD, MOVE, RENAME, TONE
from crosstone.jobs.labelling import labels_for
from crosstone.jobs.result import Analysis
from crosstone.report.page import render_page, script_hash
from crosstone.report.phrases import capital, count

router = APIRouter()

_DOWNLOADS = {
    "report.html": "This page, to send on",
    "reviews.xlsx": "The workbook, for Excel",
    "reviews.csv": "Every review with its tone",
    "aspects.csv": "Every opinion with its theme",
    "to-check.csv": "The reviews most worth checking",
    FILE_NAME: "Your corrections, for the command",
}
# Where a person types a theme's name, by action.
_NAME_FIELDS = {RENAME: "to", ADD: "theme"}


def report_page(request: Request, desk: Desk, key: str) -> HTMLResponse:
    analysis, entry = desk.opened.get(key), desk.store.read(key)
    questions = analysis.findings.coverage["question"].drop_nulls()
    values = {
        "downloads": {k: v for k, v in _DOWNLOADS.items() if k != FILE_NAME or analysis.outcomes},
        "steps": [(outcome, _described(outcome)) for outcome in analysis.outcomes],
        "can_add": analysis.aspect_model is not None,
        "questions": questions.to_list(),
        "earlier": entry.earlier and shelf.one(desk, entry.earlier),
        "facts": {"name": entry.name, **_facts(analysis)},
    }
    parts = {
        name: markup(request, f"report_{name}.html", **values) for name in ("head", "top", "body")
    }
    page = render_page(analysis.evidence, analysis.findings, **parts)
    return HTMLResponse(page, headers=content_policy(script_hash()))


@router.post("/analyses/{key}/corrections")
def correct(desk: AtDesk, key: str, fields: Annotated[dict[str, Any], Body()]) -> dict[str, str]:
    """One that changes nothing is refused, since the person is here to put it right."""
    name = _NAME_FIELDS.get(str(fields.get("action")))
    if name and not str(fields.get(name) or "").strip():
        raise CrosstoneError("Type a name for the theme.")

    def corrected(analysis: Analysis) -> Analysis:
        changed = analysis.correct(Correction.from_dict(fields))
        if problem := _why_pointless(changed.outcomes[-1]):
            raise CrosstoneError(f"Nothing was changed: {problem}.")
        return _without_replaced_labels(changed)

    return {"message": _described(desk.opened.change(key, corrected).outcomes[-1])}


@router.delete("/analyses/{key}/corrections/{position}")
def undo(desk: AtDesk, key: str, position: int, checksum: int) -> dict[str, str]:
    """The checksum keeps a page that is out of date from undoing some other correction."""

    def undone(analysis: Analysis) -> Analysis:
        if [each.checksum for each in analysis.corrections[position:][:1]] != [checksum]:
            raise CrosstoneError("The corrections have changed elsewhere. Reload the page.")
        return analysis.undo(position)

    desk.opened.change(key, undone)
    return {"message": "The correction is undone."}


@router.get("/analyses/{key}/downloads/{name}")
def download(desk: AtDesk, key: str, name: str) -> FileResponse:
    if name not in _DOWNLOADS or not (path := desk.opened.output(key, name)).is_file():
        raise MissingError("This analysis has no such file.")
    return FileResponse(path, filename=name)


@router.post("/analyses/{key}/copy")
def copy(desk: AtDesk, key: str) -> dict[str, str]:
    """The same files, choices and corrections, ready to be analysed again."""
    store, old = desk.store, desk.store.read(key)
    names = {each.name for each in shelf.listed(desk)}
    new = store.create_from([store.path(key, file) for file in old.files])
    with store.deleting_on_failure(new), store.changing(new) as entry:
        entry.earlier, entry.copy_number = old.earlier, 1
        while entry.name in names:
            entry.copy_number += 1
        for file, original in zip(entry.files, old.files, strict=True):
            file.choices = original.choices
        # To `analyze` it is then a rerun in the same folder, and to the app it is unfinished.
        unfinished = shutil.ignore_patterns("summary.json", "*.partial")
        shutil.copytree(store.results(key), store.results(new), ignore=unfinished)
    return {"key": new}


def _facts(analysis: Analysis) -> dict[str, Any]:
    """What report.js needs in order to fill in its menus and to offer labels."""
    classes = analysis.evidence.classes
    labels = [*classes, *sorted(labels_for(classes) - set(classes))]
    return {
        "themes": analysis.themes.select("theme", "kind", "question").to_dicts(),
        "labels": labels,
        "answers": analysis.to_check.select("record", "label").rows(),
        "capitals": [(name, capital(name)) for name in (*analysis.themes["theme"], *labels)],
    }


def _why_pointless(outcome: Outcome) -> str | None:
    if outcome.problem or outcome.changed:
        return outcome.problem
    if outcome.correction.action == ADD:
        return f'there is already a theme "{outcome.correction.theme}"'
    return "that is how it is already"


def _without_replaced_labels(analysis: Analysis) -> Analysis:
    """A review has one label, so a new one takes the place of any earlier."""
    *earlier, last = analysis.corrections
    for position, each in reversed(list(enumerate(earlier))):
        is_same_review = (each.record, each.quote) == (last.record, last.quote)
        if each.action == last.action == LABEL and is_same_review:
            analysis = analysis.undo(position)
    return analysis


def _described(outcome: Outcome) -> str:
    step = capital(str(outcome))
    if outcome.problem:
        return f"{step}. It matched nothing: {outcome.problem}."
    # The page counts a theme in reviews, which its number of opinions would seem to contradict.
    if outcome.correction.action in (MOVE, TONE) and outcome.changed > 1:
        return f"{step}. {count(outcome.changed - 1, 'similar quote')} followed."
    return f"{step}."
