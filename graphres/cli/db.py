"""`graphres db`: the local server."""

import typer

from graphres.core import progress

app = typer.Typer(help="Manage the local Neo4j. Other commands start it when they need it.", no_args_is_help=True)


@app.command()
def start() -> None:
    """Start the server, fetching it first if need be."""
    from graphres.store.server import control

    with progress.journal(quiet=False):
        control.start()
    status()


@app.command()
def stop() -> None:
    """Stop the server. Its data stays."""
    from graphres.store.server import control

    with progress.journal(quiet=False):
        print("Stopped." if control.stop() else "Not running.")


@app.command()
def status() -> None:
    """Show whether the server runs, where it listens and where its data is."""
    from graphres.store.server import control

    found = control.status()
    if found.address:
        print(f"Running (process {found.pid}).\nBolt:    {found.address.uri}\nBrowser: {found.address.browser}")
    else:
        print(f"Starting or stopping (process {found.pid})." if found.pid else "Not running.")
    print(f"Data:    {progress.printable(str(found.folder))}")


@app.command()
def env() -> None:
    """Print NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD for other clients. Starts the server if need be."""
    from graphres.store.server import control

    with progress.journal(quiet=False):
        for name, value in control.environment().items():
            print(f"{name}={value}")
