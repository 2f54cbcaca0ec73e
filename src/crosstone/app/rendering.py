"""The app's templates, which share the report's styles and ways of saying things."""

from functools import cache
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from crosstone.app.store import MAX_FILES, MAX_UPLOAD_BYTES
from crosstone.report.page import base_styles, environment


def markup(request: Request, template: str, **values: Any) -> str:
    """`root` is where every address of the app begins."""
    limits = {"bytes": MAX_UPLOAD_BYTES, "files": MAX_FILES}
    shared = {"root": request.scope["root_path"], "limits": limits, "base_styles": base_styles()}
    return _environment().get_template(template).render(shared | values)


def page(request: Request, template: str, code: int = 200, **values: Any) -> HTMLResponse:
    return HTMLResponse(markup(request, template, **values), code)


@cache
def _environment() -> Environment:
    return environment().overlay(loader=PackageLoader("crosstone.app"))
