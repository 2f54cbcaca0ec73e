"""A finished analysis: its report and its downloads."""

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, HTMLResponse

from crosstone.app.desk import AtDesk, Desk
from crosstone.app.guard import content_policy
from crosstone.app.store import MissingError
from crosstone.report.page import script_hash

router = APIRouter()

_DOWNLOADS = {
    "report.html": "This page, to send on",
    "reviews.xlsx": "The workbook, for Excel",
    "reviews.csv": "Every review with its tone",
    "aspects.csv": "Every opinion with its theme",
    "to-check.csv": "The rows most worth checking",
}


def report_page(request: Request, desk: Desk, key: str) -> HTMLResponse:
    report = (desk.store.results(key) / "report.html").read_bytes()
    return HTMLResponse(report, headers=content_policy(script_hash()))


@router.get("/analyses/{key}/downloads/{name}")
def download(desk: AtDesk, key: str, name: str) -> FileResponse:
    if name not in _DOWNLOADS or not desk.store.is_finished(key):
        raise MissingError("This analysis has no such file.")
    return FileResponse(desk.store.results(key) / name, filename=name)
