"""The app as a whole: its first page, an analysis's page at each stage, and its errors."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from crosstone.app import drafts, results, running, shelf
from crosstone.app.desk import AtDesk, Desk
from crosstone.app.guard import Guard
from crosstone.app.opened import Opened
from crosstone.app.rendering import page
from crosstone.app.runner import Runner
from crosstone.app.store import MissingError, Store
from crosstone.errors import CrosstoneError
from crosstone.jobs.adaptation import Choices

router = APIRouter()

_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def web_app(store: Store, secret: str, choices: Choices) -> FastAPI:
    """The app, which answers only under /`secret`/."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Desk]]:
        desk = Desk(store, Opened(store), Runner(), choices)
        try:
            yield {"desk": desk}
        finally:
            desk.runner.close()
            desk.opened.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(Guard, secret=secret)
    for routes in (router, drafts.router, running.router, results.router):
        app.include_router(routes)
    # On Windows other programs may have registered wrong types, which a browser would refuse.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(packages=[("crosstone.app", "static")]))
    for kind in (CrosstoneError, OSError, ClientDisconnect):
        app.add_exception_handler(kind, _problem)
    return app


@router.get("/")
def home(request: Request, desk: AtDesk) -> HTMLResponse:
    return page(request, "home.html", analyses=shelf.listed(desk), folder=desk.store.folder)


@router.get("/analyses/{key}/")
def analysis(request: Request, desk: AtDesk, key: str) -> HTMLResponse:
    """One address serves every stage, so that Back never leads to a stage that is over."""
    entry = desk.store.read(key)
    if desk.runner.is_busy(key):
        return page(request, "running.html", entry=entry)
    if desk.store.is_finished(key):
        return results.report_page(request, desk, key)
    return drafts.setup_page(request, desk, key)


@router.delete("/analyses/{key}/")
def delete(desk: AtDesk, key: str) -> None:
    desk.runner.cancel(key)
    desk.opened.delete(key)


def _problem(request: Request, error: Exception) -> Response:
    message, code = str(error), 404 if isinstance(error, MissingError) else 422
    if isinstance(error, OSError) and not isinstance(error, CrosstoneError):
        message = f"A file could not be read or written: {error.strerror or error}."
    if "text/html" in request.headers.get("accept", ""):
        return page(request, "problem.html", code, message=message)
    return JSONResponse({"detail": message}, code)
