"""Which Neo4j to use, and a driver that is known to work with it."""

import os
from typing import TYPE_CHECKING

from graphres.errors import GraphresError, InputError
from graphres.graph.address import Address

if TYPE_CHECKING:
    from neo4j import Driver

__all__ = ["Address", "connect", "locate"]

OLDEST_SERVER = (5, 26)
SECONDS_TO_CONNECT = 5


def locate(uri: str | None = None) -> Address:
    """The server at `uri`, else the one at GRAPHRES_URI, else the local one, which is started if need be."""
    uri = uri or os.environ.get("GRAPHRES_URI")
    if uri:
        return Address.of(uri)
    from graphres.graph.server import control

    return control.start()


def connect(address: Address) -> "Driver":
    """A driver that has logged in and reached the database. The local server stays up for as long as it is open."""
    import neo4j

    driver = neo4j.GraphDatabase.driver(
        address.uri,
        auth=(address.username, address.password) if address.password else None,
        connection_timeout=SECONDS_TO_CONNECT,
        telemetry_disabled=True,
        notifications_min_severity="OFF",
    )
    try:
        with driver.session(database=address.database) as session:
            session.run("RETURN 1").consume()
    except BaseException:
        driver.close()
        raise
    return driver
