"""The whole suite runs in two processes, each with a Neo4j of its own. Tests that are named by path run in one."""

import pytest

from graphres.core.workers import CORES


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    return 2 if CORES > 1 and not config.getoption("file_or_dir") else 0
