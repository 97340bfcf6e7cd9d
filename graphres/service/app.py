"""The application, and the server that runs it on 127.0.0.1."""

import re
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

import graphres
from graphres.commands import cache, searching
from graphres.core import progress
from graphres.core.errors import GraphresError, InputError, NotFound, Unreachable
from graphres.service import api, reconciliation, tokens
from graphres.service.guard import BODY_BYTES, Guard
from graphres.service.schemas import Problem
from graphres.store import drivers

HOST = "127.0.0.1"
STATIC = Path(__file__).with_name("static")
PROBLEMS = {
    400: "The body cannot be parsed.",
    401: "The token is missing or wrong.",
    403: "The host or the origin is not the service's.",
    404: "There is no such dataset, reference or entity.",
    413: f"The body has more than {BODY_BYTES // 2**20} MiB.",
    422: "The request is not valid.",
    503: "Neo4j does not answer, or has failed.",
}
#: The first that fits. Any other error of ours is Neo4j's.
STATUS = {NotFound: 404, Unreachable: 503, InputError: 422}
FAULTS_LISTED = 5
#: What the commands' messages speak of, as a client of the API knows it.
IN_A_REQUEST = {
    "the data frame": "the request",
    r"pass --yes\b": 'send "yes": true',
    r"--into \S+(?=\. )": '"into": "NAME"',
    r" Name another column with --id.*": "",
}


def application(token: str, uri: str | None = None, hosts: Sequence[str] = ()) -> Guard:
    app = FastAPI(
        title="graphres",
        version=graphres.__version__,
        summary="Match records against a resolved dataset, add to it, and correct it.",
        responses={status: {"model": Problem, "description": text} for status, text in PROBLEMS.items()},
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the specification: Guard checks it
        exception_handlers={GraphresError: _failed, RequestValidationError: _invalid},
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages load their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    for_openrefine = tokens.reconciliation_token(token)
    app.include_router(api.reading_routes(uri, for_openrefine))
    app.include_router(api.writing_routes(uri))
    app.include_router(reconciliation.routes(uri, for_openrefine))
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_route("/", lambda _: FileResponse(STATIC / "index.html"), include_in_schema=False)
    return Guard(app, token, hosts)


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot listen on {HOST}:{port}: {error.strerror}. Choose another with --port.") from None
    # asyncio leaves this out for a socket that it is handed. Each answer's body would then wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def server(app: Guard) -> uvicorn.Server:
    # No access log: an address can hold a name that was sought, or OpenRefine's token.
    config = uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=True, timeout_graceful_shutdown=1)
    return uvicorn.Server(config)


def warm_up(uri: str | None) -> None:
    """Load the models and the kernels while the first request is still on its way."""
    drivers.keep_for_good()
    names = graphres.datasets(uri=uri).sort("updated", descending=True)["name"].head(cache.KEPT)

    def load() -> None:
        for name in names:
            with suppress(GraphresError):
                for hit in searching.search("", dataset=name, uri=uri)[:1]:
                    api.matches([{**hit.fields}], name, uri)

    if names.is_empty():
        progress.say("No dataset is stored yet. `graphres resolve` makes one, and it will be served at once.")
    threading.Thread(target=load, daemon=True).start()


async def _failed(_: Request, error: Any) -> JSONResponse:
    status = next((status for kind, status in STATUS.items() if isinstance(error, kind)), 503)
    message = str(error)
    for ours, theirs in IN_A_REQUEST.items():
        message = re.sub(ours, theirs, message)
    return JSONResponse({"detail": progress.printable(message)}, status)


async def _invalid(_: Request, error: Any) -> JSONResponse:
    """One sentence for each fault, and none of the input, which may be megabytes."""
    faults = list(dict.fromkeys(map(_in_words, error.errors()[: 5 * FAULTS_LISTED])))[:FAULTS_LISTED]
    return JSONResponse({"detail": progress.printable(" ".join(faults))}, 422)


def _in_words(fault: dict[str, Any]) -> str:
    place, message = fault["loc"], fault["msg"]
    if isinstance(fault.get("input"), bytes):
        message = "Send JSON, with the header Content-Type: application/json"
    elif place[:2] == ("body", "records") and len(place) > 4 and place[4] != "[key]":  # once for each type it is not
        place, message = place[:4], "A value must be valid text, a finite number, a boolean, null or a list of texts"
    return f"{'.'.join(map(str, place))[:200]}: {message}."
