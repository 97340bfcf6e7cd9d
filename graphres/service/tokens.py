"""The service's token: GRAPHRES_TOKEN, or a random one that is kept like the local database's password."""

import hmac
import os
import secrets
from pathlib import Path

from graphres.core import folders
from graphres.core.errors import InputError
from graphres.store.server.home import Home
from graphres.store.server.locking import exclusively


def token_file() -> Path:
    return folders.home() / "service" / "token"


def token() -> str:
    if given := os.environ.get("GRAPHRES_TOKEN", "").strip():
        if not (given.isascii() and given.isprintable()):
            raise InputError("GRAPHRES_TOKEN goes in an HTTP header, so it can hold only printable ASCII characters.")
        return given
    path = token_file()
    folder = Home(path.parent)
    folder.create()
    with exclusively(folder.lock, "making the token"):
        if not path.exists() or not path.read_text().strip():
            folder.write(path.name, secrets.token_urlsafe(32) + "\n")
    return path.read_text().strip()


def reconciliation_token(token: str) -> str:
    """OpenRefine sends no header, and saves the address in its projects. So its token can only reconcile."""
    return hmac.new(token.encode(), b"reconcile", "sha256").hexdigest()[:32]
