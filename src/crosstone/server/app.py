"""The endpoints, their limits and who may call them."""

import asyncio
import json
import logging
import secrets
from collections.abc import Callable, Coroutine
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.jobs.scorer import Scorer
from crosstone.methods.fitted import Model
from crosstone.server.batching import Batcher, Results, Score
from crosstone.server.loopback import is_loopback

# docs/server.md states the same figures.
MAX_BODY_BYTES = 4_000_000
MAX_TEXTS = 1_000
MAX_PENDING_TEXTS = 10_000
BODY_SECONDS = 20

_SHAPE = 'Send JSON such as {"texts": ["Lovely stay."]}'
_REFUSALS: dict[int | str, dict[str, Any]] = {
    401: {"description": "The token is missing or wrong."},
    403: {"description": "Without a token, the server answers only to a loopback name."},
    408: {"description": f"The body did not arrive within {BODY_SECONDS} seconds."},
    413: {"description": f"The body is over {MAX_BODY_BYTES:,} bytes. Send fewer texts at once."},
    422: {"description": f"The body is malformed, or has over {MAX_TEXTS:,} texts."},
    503: {"description": f"The queue is full, at {MAX_PENDING_TEXTS:,} texts. Try again shortly."},
}
_log = logging.getLogger("uvicorn.error")


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str | None] = Field(max_length=MAX_TEXTS, fail_fast=True)
    opinions: bool = Field(False, description="Add `mixed`, `aspects`, `themes` and `opinions`.")


class Result(BaseModel):
    """Also has `p_<class>` for each class. An unscored text has nulls, and a `note` saying why."""

    model_config = ConfigDict(extra="allow")

    sentiment: str | None
    confidence: float | None
    language: str | None
    note: str | None


class Answer(BaseModel):
    results: list[Result]


def model_app(model: PathLike | Model, token: str | None = None) -> FastAPI:
    loaded = Scorer(model).model

    @cache
    def scoring(opinions: bool) -> Score:
        scorer = Scorer(loaded, opinions)
        return lambda texts: scorer(texts).to_dicts()

    # A model that can't run should fail now, not at the first request.
    has_opinions = "aspects" in loaded.attachments
    scoring(has_opinions)(["The server is ready."])
    about = {"kind": loaded.kind, "classes": loaded.classes, "about": loaded.about}
    return scoring_app(scoring, about | {"opinions": has_opinions}, token)


def scoring_app(
    scoring: Callable[[bool], Score], about: dict[str, Any], token: str | None = None
) -> FastAPI:
    """`scoring(opinions)` gives the function that scores a batch."""
    # FastAPI's interactive pages would load scripts from another site.
    app = FastAPI(title="crosstone", version=version("crosstone"), docs_url=None, redoc_url=None)
    batcher = Batcher()
    body = {"content": {"application/json": {"schema": Question.model_json_schema()}}}

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers as long as the server runs. It needs no token."""
        return {"status": "ok"}

    @app.get("/model")
    async def describe(request: Request) -> dict[str, Any]:
        """The model's classes, facts about its fit, and the server's limits."""
        _admit(request, token)
        limits = {"body_bytes": MAX_BODY_BYTES, "texts": MAX_TEXTS, "queue": MAX_PENDING_TEXTS}
        return about | {"limits": limits}

    @app.post(
        "/predict",
        response_model=Answer,
        responses=_REFUSALS,
        openapi_extra={"requestBody": body | {"required": True}},
    )
    async def predict(request: Request) -> JSONResponse:
        """One result for each text, in order. With a token, send `Authorization: Bearer TOKEN`."""
        _admit(request, token)
        question = _parsed(await _body(request))
        try:
            score = scoring(question.opinions)
        except CrosstoneError as error:
            raise HTTPException(422, str(error)) from None
        texts = [text or "" for text in question.texts]

        async def queued() -> Results:
            if batcher.pending + len(texts) > MAX_PENDING_TEXTS:
                raise _refusal(503, {"Retry-After": "1"})
            return await batcher.submit(score, texts)

        return JSONResponse({"results": await _unless_abandoned(request, queued())})

    return app


def _refusal(status: int, headers: dict[str, str] | None = None) -> HTTPException:
    return HTTPException(status, _REFUSALS[status]["description"], headers)


def _admit(request: Request, token: str | None) -> None:
    if token:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_right = secrets.compare_digest(given.encode("latin-1"), token.encode())
        if scheme.lower() != "bearer" or not is_right:
            raise _refusal(401, {"WWW-Authenticate": "Bearer"})
    # Otherwise a web page could reach this server by pointing its own name at loopback.
    elif not is_loopback(request.url.hostname or ""):
        raise _refusal(403)


async def _body(request: Request) -> bytearray:
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise _refusal(413)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for piece in request.stream():
                body += piece
                if len(body) > MAX_BODY_BYTES:
                    raise _refusal(413)
    except (TimeoutError, ClientDisconnect):
        raise _refusal(408, {"Connection": "close"}) from None
    return body


def _parsed(body: bytearray) -> Question:
    try:
        # Unlike pydantic's parser, this one accepts a text that was cut inside an emoji.
        return Question.model_validate(json.loads(body))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise HTTPException(422, f"{place[:80]!a}: {first['msg']}. {_SHAPE}.") from None
    except (ValueError, RecursionError):
        raise HTTPException(422, f"The body is not valid JSON. {_SHAPE}.") from None


async def _unless_abandoned(request: Request, work: Coroutine[None, None, Results]) -> Results:
    scoring, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    # Once the body is read, the only message left is that the client has gone.
    leaving.add_done_callback(lambda _: scoring.cancel())
    try:
        return await scoring
    except asyncio.CancelledError:
        if not leaving.done():
            raise
        return []
    except HTTPException:
        raise
    except Exception as error:
        # Another library's message may quote the review.
        cause = str(error) if isinstance(error, CrosstoneError) else type(error).__name__
        _log.error("Scoring failed: %s", cause)
        raise HTTPException(500, "Scoring failed. The server's log names the cause.") from None
    finally:
        leaving.cancel()
