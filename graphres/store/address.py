"""Where a Neo4j server is, and how to log in to it."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from graphres.core.errors import InputError

SCHEMES = [scheme + security for scheme in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]


@dataclass(frozen=True)
class Address:
    #: Never holds a password, so it can be shown.
    uri: str
    username: str
    password: str = field(repr=False)
    #: None is the user's default database.
    database: str | None = None
    #: Known only for the local server.
    browser: str | None = None

    @property
    def is_local(self) -> bool:
        """Whether it is the server that graphres runs."""
        return self.browser is not None

    @classmethod
    def of(cls, uri: str) -> "Address":
        """The server at `uri`, with the login and database that the NEO4J_ variables give."""
        return cls(
            _checked(uri.strip()),
            os.environ.get("NEO4J_USERNAME") or "neo4j",
            os.environ.get("NEO4J_PASSWORD", ""),
            os.environ.get("NEO4J_DATABASE") or None,
        )


def _checked(uri: str) -> str:
    """No message here repeats the URI: any part of a malformed one may be a password."""
    if "@" in uri:
        raise InputError("The Neo4j address holds a login. Take it out, and set NEO4J_USERNAME and NEO4J_PASSWORD.")
    try:
        parts = urlsplit(uri)
        sound = parts.scheme in SCHEMES and parts.hostname and parts.port != 0 and not parts.path.strip("/")
    except ValueError:
        sound = False
    if not sound or parts.query or parts.fragment:
        raise InputError(
            "A Neo4j address is SCHEME://HOST:PORT, such as bolt://localhost:7687. "
            f"The schemes are {', '.join(SCHEMES)}. "
            "The login and the database go in NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."
        )
    return uri
