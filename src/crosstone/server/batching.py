"""Scoring concurrent requests together, without letting one of them hold up the others."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

Results: TypeAlias = list[dict[str, Any]]
Score: TypeAlias = Callable[[list[str]], Results]

_BATCH_TEXTS = 128
_BATCH_CHARS = 50_000
# A second batch keeps the cores busy while the first waits for its slowest review.
_BATCHES_AT_ONCE = 2
_EXPRESS_CHARS = 500


@dataclass(frozen=True)
class _Piece:
    score: Score
    texts: list[str]
    answer: "asyncio.Future[Results]"


class Batcher:
    """Whatever arrives while the model is busy forms the next batch, so a lone text never waits."""

    def __init__(self) -> None:
        #: The texts of all the requests in hand.
        self.pending = 0
        # Short pieces have a lane of their own, where they never wait for a long one.
        self._express, self._ordinary = _Lane(), _Lane()

    async def submit(self, score: Score, texts: list[str]) -> Results:
        """A long request queues one piece at a time, so it takes turns and can be cancelled."""
        self.pending += len(texts)
        try:
            results = []
            for part in _parts(texts):
                is_short = sum(map(len, part)) <= _EXPRESS_CHARS
                results += await (self._express if is_short else self._ordinary).add(score, part)
            return results
        finally:
            self.pending -= len(texts)


class _Lane:
    """A queue of pieces, and the tasks that score them."""

    def __init__(self) -> None:
        self._queue: deque[_Piece] = deque()
        self._workers: set[asyncio.Task[None]] = set()

    def add(self, score: Score, texts: list[str]) -> "asyncio.Future[Results]":
        piece = _Piece(score, texts, asyncio.get_running_loop().create_future())
        self._queue.append(piece)
        self._workers = {worker for worker in self._workers if not worker.done()}
        if len(self._workers) < _BATCHES_AT_ONCE:
            self._workers.add(asyncio.create_task(self._work()))
        return piece.answer

    async def _work(self) -> None:
        while self._queue:
            if batch := self._take():
                await self._answer(batch)

    def _take(self) -> list[_Piece]:
        batch: list[_Piece] = []
        texts: list[str] = []
        score = self._queue[0].score
        while self._queue and self._queue[0].score is score:
            if batch and not _fits(texts + self._queue[0].texts):
                break
            if not (piece := self._queue.popleft()).answer.cancelled():
                batch.append(piece)
                texts += piece.texts
        return batch

    async def _answer(self, batch: list[_Piece]) -> None:
        texts = [text for piece in batch for text in piece.texts]
        try:
            results = iter(await asyncio.to_thread(batch[0].score, texts))
        except Exception as error:
            if batch[1:]:  # Only the request that caused a failure should see it.
                for piece in batch:
                    await self._answer([piece])
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(error)
            return
        for piece in batch:
            own = [next(results) for _ in piece.texts]
            if not piece.answer.cancelled():
                piece.answer.set_result(own)


def _fits(texts: list[str]) -> bool:
    return len(texts) <= _BATCH_TEXTS and sum(map(len, texts)) <= _BATCH_CHARS


def _parts(texts: list[str]) -> Iterator[list[str]]:
    part: list[str] = []
    for text in texts:
        if part and not _fits([*part, text]):
            yield part
            part = []
        part.append(text)
    if part:
        yield part
