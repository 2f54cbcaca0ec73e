"""Who may use the app: this user's browser, from the app's own pages.

The secret is the first part of every address. It is not a cookie, since browsers send those to
every port of a host, and so to any other user's server on this machine.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crosstone.server.loopback import is_loopback

_REFUSAL = "Open the address that `crosstone app` printed. It changes each time the app starts."
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def content_policy(*script_hashes: str) -> dict[str, str]:
    """The header that lets a page load the app's own files, and run only those and these."""
    scripts = " ".join(["'self'", *(f"'sha256-{digest}'" for digest in script_hashes)])
    return {
        "Content-Security-Policy": f"default-src 'none'; script-src {scripts}; "
        # The report draws its bars with style attributes.
        "style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    }


class Guard:
    """Refuses every request but those for an address under /`secret`/."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app, self._root = app, f"/{secret}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | content_policy()).items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif self._admits(scope):
            await self._app({**scope, "root_path": self._root}, receive, send_with_headers)
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send_with_headers)

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        given = "/".join(scope["path"].split("/")[:2])
        is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        is_visit = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        return (
            secrets.compare_digest(given.encode(), self._root.encode())
            # Otherwise a site could reach this server by pointing its own name at loopback.
            and is_loopback(host.partition(":")[0])
            and headers.get("origin", f"http://{host}") == f"http://{host}"
            and (is_own or is_visit)
        )
