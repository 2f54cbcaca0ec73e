"""Starting the app, or joining the one that already serves the same folder."""

import html
import secrets
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from crosstone.app.drafts import check_readable
from crosstone.app.routes import web_app
from crosstone.app.store import Store
from crosstone.errors import CrosstoneError
from crosstone.files import replacing
from crosstone.jobs.adaptation import Choices
from crosstone.server import answer, listen

_HOST = "127.0.0.1"


def launch(
    files: Sequence[Path], folder: Path | None, port: int, browser: bool, choices: Choices
) -> None:
    """Serve the analyses in `folder` until SIGTERM or Ctrl-C, starting on `files` if any."""
    choices.recipe()  # A wrong choice is refused now, and not by the first analysis.
    store = Store(folder or user_data_path("crosstone", appauthor=False) / "analyses")
    running = store.private_folder(".running")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(running / "lock", timeout=0))
        except Timeout:
            address = (running / "address").read_text("ascii") + _first_page(store, files)
            print(f"crosstone is already running at {address}", flush=True)
            if browser:
                _show(address, running)
            return
        listener = stack.enter_context(listen(_HOST, port, "--port"))
        secret = secrets.token_urlsafe(24)
        address = f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"
        with replacing(running / "address") as draft:
            draft.write_text(address, "ascii")
        address += _first_page(store, files)
        print(f"crosstone is running at {address}", flush=True)
        print(f"Analyses are kept in {store.folder}. Press Ctrl-C to stop.", flush=True)
        if browser:
            # Some browsers' commands return only when their window is closed.
            threading.Thread(target=_show, args=(address, running), daemon=True).start()
        answer(web_app(store, secret, choices), listener)


def _first_page(store: Store, files: Sequence[Path]) -> str:
    for path in files:
        if not path.is_file():
            raise CrosstoneError(f"There is no such file as {path}. Check the name and the folder.")
    if not files:
        return ""
    with store.deleting_on_failure(key := store.create_from(files)):
        check_readable(store, key)
    return f"analyses/{key}/"


def _show(address: str, private: Path) -> None:
    if sys.platform not in ("darwin", "win32"):
        # Here the address goes on a command line, which every user of the machine can list.
        page = private / "open.html"
        redirect = f'<meta http-equiv="refresh" content="0;url={html.escape(address)}">'
        page.write_text(f"<!doctype html><title>crosstone</title>{redirect}", "ascii")
        address = page.as_uri()
    webbrowser.open(address)
