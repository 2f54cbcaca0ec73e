"""A saved model as JSON over HTTP. docs/server.md describes the interface."""

import os
import socket
import sys
from typing import TYPE_CHECKING

from crosstone.errors import CrosstoneError
from crosstone.files import PathLike
from crosstone.server.loopback import is_loopback

if TYPE_CHECKING:
    from fastapi import FastAPI

    from crosstone.methods.fitted import Model


def serve(
    model: "PathLike | Model", host: str = "127.0.0.1", port: int = 8000, token: str | None = None
) -> None:
    """Serve a model over HTTP until SIGTERM or Ctrl-C, then finish the requests in hand.

    Parameters
    ----------
    model
        A saved model's folder, or a loaded model.
    host
        The address to listen on. Any other than loopback needs a token.
    port
        The port to listen on. With 0, a free one is chosen and printed.
    token
        The secret that clients must send as ``Authorization: Bearer TOKEN``. By default, it is the
        value of ``CROSSTONE_TOKEN``.

    Raises
    ------
    CrosstoneError
        If the model can't run, the address can't be used, or a token is needed and absent.
    """
    token = token or os.environ.get("CROSSTONE_TOKEN") or None
    if not token and not is_loopback(host):
        raise CrosstoneError(
            f"Other machines could reach a server on {host!r}, so it needs a token. "
            "Set CROSSTONE_TOKEN to a long secret, or leave out --host."
        )
    from crosstone.server.app import model_app

    run_app(model_app(model, token), host, port)


def run_app(app: "FastAPI", host: str, port: int) -> None:
    with listen(host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        print(f"Serving on http://{name}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        answer(app, listener)


def listen(host: str, port: int, options: str = "--host or --port") -> socket.socket:
    """A socket that already accepts connections. `options` are those that choose its address."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CrosstoneError(
            f"Can't listen on {host}, port {port}: {error}. Choose another {options}."
        ) from error
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def answer(app: "FastAPI", listener: socket.socket) -> None:
    """Answer requests until SIGTERM or Ctrl-C."""
    import uvicorn

    from crosstone.server.connections import ImpatientProtocol

    # An access log would hold any review that a client put in an address by mistake.
    config = uvicorn.Config(
        app, http=ImpatientProtocol, log_level="warning", access_log=False, ws="none"
    )
    uvicorn.Server(config).run([listener])
