"""Closing connections that hold a socket and ask for nothing."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

# docs/server.md states the same figure.
IDLE_SECONDS = 10


class ImpatientProtocol(H11Protocol):
    """uvicorn's own timer runs only after an answer, and any one byte stops it for good."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait()

    def on_response_complete(self) -> None:
        self._wait()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)

    def _wait(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        unsent = self.transport.get_write_buffer_size()
        self._deadline = self.loop.call_later(IDLE_SECONDS, self._close_if_idle, unsent)

    def _close_if_idle(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_answering = self.cycle is not None and not self.cycle.response_complete
        is_busy = unsent != unsent_before if unsent else is_answering
        if is_busy:
            self._wait()
        else:
            self.transport.abort()
