"""No test sees the user's own home or server. Those that need a Neo4j get a real one."""

import os
import secrets
from contextlib import closing, contextmanager, nullcontext

import pytest
from kill_test import brief_server

from graphres.store.connection import locate
from graphres.store.server import control

IMAGE = "neo4j:5.26.30-community"


@pytest.fixture(scope="session", autouse=True)
def session_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, brief_server():
        for name in list(os.environ):
            if name.startswith(("NEO4J_", "GRAPHRES_URI", "GRAPHRES_IDLE_MINUTES")):
                patch.delenv(name)
        patch.setenv("GRAPHRES_HOME", str(tmp_path_factory.mktemp("home")))
        yield patch
        control.stop()


@pytest.fixture(scope="session")
def neo4j(session_environment):
    """The address of the server that graphres now uses, in this process and its children.

    A container where a Docker engine answers, else the local server. GRAPHRES_TEST_SERVER=container or local insists,
    and an address names a server of your own, with its password in GRAPHRES_TEST_PASSWORD.
    """
    kind = os.environ.get("GRAPHRES_TEST_SERVER") or ("container" if docker_answers() else "local")
    if kind == "local":
        yield locate()
        return
    own = {"GRAPHRES_URI": kind, "NEO4J_PASSWORD": os.environ.get("GRAPHRES_TEST_PASSWORD", "")}
    with container() if kind == "container" else nullcontext(own) as variables:
        for name, value in variables.items():
            session_environment.setenv(name, value)
        yield locate()


def docker_answers():
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.info()["OSType"] == "linux"
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def container():
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    server = Neo4jContainer(IMAGE, password=password).with_env("NEO4J_dbms_usage__report_enabled", "false")
    # By default Docker would publish the port on every interface.
    server.ports = {"7687/tcp": ("127.0.0.1", None)}
    with server:
        yield {"GRAPHRES_URI": server.get_connection_url(), "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": password}
