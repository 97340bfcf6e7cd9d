"""`graphres serve`."""

import os
from typing import Annotated

import typer

from graphres.cli import options as o
from graphres.cli import terminal

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The host name of a proxy in front. Repeatable.")
    ] = None,
    show_token: Annotated[bool, typer.Option("--show-token", help="Print the token, and do nothing else.")] = False,
    uri: o.Uri = None,
) -> None:
    """Serve the HTTP API, the reconciliation API and the steward's pages on 127.0.0.1."""
    from graphres.service import tokens

    token = tokens.token()
    if show_token:
        return print(token)
    from graphres.service import app as service

    with service.listen(port) as listener:
        service.warm_up(uri)
        server = service.server(service.application(token, uri, allow_host or ()))
        print(f"Serving at http://{service.HOST}:{listener.getsockname()[1]}/", flush=True)
        where = (
            "is GRAPHRES_TOKEN" if os.environ.get("GRAPHRES_TOKEN") else "is what `graphres serve --show-token` prints"
        )
        terminal.note(f"The token {where}. Ctrl-C stops the service.")
        return server.run([listener])
