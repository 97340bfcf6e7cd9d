"""Which Neo4j to use, and a driver that is known to work with it."""

import logging
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TYPE_CHECKING

from graphres.core import progress
from graphres.core.errors import GraphresError, InputError, Unreachable
from graphres.store.address import Address

if TYPE_CHECKING:
    from neo4j import Driver

__all__ = ["Address", "connect", "during_first_start", "locate"]

OLDEST_SERVER = (5, 26)
NEEDED = "graphres needs Neo4j {}.{} or later".format(*OLDEST_SERVER)
SECONDS_TO_ANSWER = 5
#: The local server is known to be there, so a slow answer means only that it is busy.
SECONDS_TO_ANSWER_LOCALLY = 120
#: A connection that has been idle for longer is tested before it is used, since proxies cut idle ones.
SECONDS_TO_TRUST_IDLE = 1

# Or the driver would print its own line on stderr before each of our messages.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def locate(uri: str | None = None) -> Address:
    """The server at `uri`, else the one at GRAPHRES_URI, else the local one, which is started if need be."""
    uri = uri or os.environ.get("GRAPHRES_URI")
    if uri:
        return Address.of(uri)
    from graphres.store.server import control

    return control.start()


def during_first_start(uri: str | None, work: Callable[[], object], once_started: Callable[[], object]) -> bool:
    """Do the work while the local server is fetched and started, if it is new and so holds nothing. True if done."""
    from graphres.store.server import control
    from graphres.store.server.home import Home

    if uri or os.environ.get("GRAPHRES_URI") or not Home.current().is_new():
        return False
    with ThreadPoolExecutor(1) as pool:
        starting = pool.submit(copy_context().run, control.start)
        pool.submit(lambda: starting.result() and once_started())
        work()
        starting.result()
    return True


def connect(address: Address) -> "Driver":
    """A driver that has logged in and reached the database. The local server stays up for as long as it is open."""
    from neo4j.exceptions import DriverError, Neo4jError

    try:
        return _open_local(address) if address.is_local else _open(address, SECONDS_TO_ANSWER)
    except (DriverError, Neo4jError, OSError, ValueError) as error:
        if address.is_local:
            raise GraphresError(_explain_local(error)) from None
        raise Unreachable(_explain(error, address)) from None


def is_recent_enough(agent: str) -> bool:
    """Whether a server that calls itself `agent` will do: Neo4j/5.26.30, Neo4j/5.27-aura, Neo4j/2025.01.0."""
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    return version is not None and tuple(map(int, version.groups())) >= OLDEST_SERVER


def _open(address: Address, patience: float) -> "Driver":
    import neo4j

    driver = neo4j.GraphDatabase.driver(
        address.uri,
        auth=(address.username, address.password) if address.password else None,
        liveness_check_timeout=SECONDS_TO_TRUST_IDLE,
        telemetry_disabled=True,
        notifications_min_severity="OFF",
    )
    try:
        with driver.session(database=address.database, connection_acquisition_timeout=patience) as session:
            agent = session.run("RETURN 1").consume().server.agent
        if not is_recent_enough(agent):
            raise InputError(f"The server at {address.uri} is {agent}, and {NEEDED}.")
    except BaseException:
        driver.close()
        raise
    return driver


def _open_local(address: Address) -> "Driver":
    """After a failed write, as on a full disk, Neo4j keeps running but refuses all work until it is restarted."""
    from neo4j.exceptions import DatabaseError, DatabaseUnavailable

    from graphres.store.server import control

    # Known beforehand, so that two commands that both fail do not stop each other's new server.
    server = control.status()
    try:
        return _open(address, SECONDS_TO_ANSWER_LOCALLY)
    except (DatabaseError, DatabaseUnavailable):
        if server.address != address:
            raise
    progress.say("The local Neo4j has had an error, so it is being restarted.")
    control.stop(only_pid=server.pid)
    return _open(control.start(), SECONDS_TO_ANSWER_LOCALLY)


def _explain_local(error: Exception) -> str:
    from neo4j.exceptions import AuthError

    from graphres.store.server.control import diagnosis
    from graphres.store.server.home import Home

    if isinstance(error, AuthError):
        file = Home.current().password_file
        return f"The local Neo4j refused the password in {file}. Delete that file to get a new one. The data stays."
    return f"The local Neo4j cannot be used: {_root(error)}\n{diagnosis()}"


def _explain(error: Exception, address: Address) -> str:
    from neo4j import exceptions

    server = f"Neo4j at {address.uri}"
    match error:
        case exceptions.AuthError() if not address.password:
            return f"{server} needs a password. Set NEO4J_PASSWORD, and NEO4J_USERNAME unless that is `neo4j`."
        case exceptions.AuthError():
            return f"{server} refused the password of {address.username!r}. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        case exceptions.Neo4jError(code="Neo.ClientError.Database.DatabaseNotFound"):
            return f"{server} has no database {address.database!r}. Check NEO4J_DATABASE."
        case exceptions.Neo4jError():
            return f"{server} refused a query: {error.message}"
        case exceptions.ConfigurationError() | exceptions.UnsupportedServerProduct():
            return f"The server at {address.uri} speaks an older protocol, and {NEEDED}."
        case exceptions.ConnectionAcquisitionTimeoutError():
            cause = f"there was no answer in {SECONDS_TO_ANSWER} seconds"
        case _:
            cause = _root(error)
    return f"Cannot reach {server}: {cause}\nCheck the scheme, the host and the Bolt port, and that the server runs."


def _root(error: BaseException) -> str:
    """The innermost cause. The driver's outer errors say no more than "Unable to retrieve routing information"."""
    inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return _root(inner) if inner else getattr(error, "message", None) or str(error)
