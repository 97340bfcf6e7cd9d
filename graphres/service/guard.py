"""What every request passes first: its host, its origin, its token and its size.

There is no cookie. A browser would send one to every port of 127.0.0.1, and add it to requests that other sites make.
"""

import hmac
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders, QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from graphres.core import progress
from graphres.service.tokens import reconciliation_token

BODY_BYTES = 8 * 2**20
LOOPBACK = ("127.0.0.1", "localhost", "::1")
#: OpenRefine's own pages ask for the manifest and for suggestions. They are let in to `/reconcile` only.
OPENREFINE = ("http://127.0.0.1:3333", "http://localhost:3333")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Sequence[str]) -> None:
        self.app, self.token, self.hosts = app, token, {*LOOPBACK, *map(str.lower, hosts)}
        self.reconciliation_token = reconciliation_token(token)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        reconciles = scope["path"].startswith("/reconcile/")
        from_openrefine = reconciles and headers.get("origin") in OPENREFINE

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(received)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
                if from_openrefine:
                    MutableHeaders(scope=message)["Access-Control-Allow-Origin"] = headers["origin"]
            await send(message)

        try:
            self._check_site(headers, from_openrefine)
            self._check_token(scope, headers, reconciles)
            _check_size(int(headers.get("content-length", 0)))
        except HTTPException as refusal:
            response = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            return await response(scope, receive, with_headers)
        with progress.journal(quiet=True):
            return await self.app(scope, counted, with_headers)

    def _check_site(self, headers: Headers, from_openrefine: bool) -> None:
        """A site that points its own name at 127.0.0.1 fails on the host, and any other on the origin."""
        host, name = headers.get("host", ""), None
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        if name not in self.hosts:
            raise HTTPException(403, "This host name is not the service's. Use 127.0.0.1, or give --allow-host.")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}") and not from_openrefine:
            raise HTTPException(403, "Pages of other sites may not call this service.")

    def _check_token(self, scope: Scope, headers: Headers, reconciles: bool) -> None:
        if scope["path"] == "/" or scope["path"].startswith("/static/"):  # the login page, which holds no data
            return
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _equal(given.strip(), self.token):
            return
        in_address = QueryParams(scope["query_string"]).get("token", "") if reconciles else ""
        if not (_equal(in_address, self.reconciliation_token) or _equal(in_address, self.token)):
            advice = "Send the header `Authorization: Bearer TOKEN`. `graphres serve --show-token` prints the token."
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise HTTPException(413, f"A request's body may have at most {BODY_BYTES // 2**20} MiB.")
