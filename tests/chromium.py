"""The system's Chromium, driven by Playwright. Import `browser` into a test module to use it."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

#: Without these it calls its maker's hosts at every start.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NAMES = ("chromium", "chromium-browser", "google-chrome")
_running = []


@pytest.fixture(scope="session")
def browser():
    """Each module that imports this gets a fixture of its own, and Playwright runs only once in a process."""
    if _running:
        yield _running[0]
        return
    path = os.environ.get("GRAPHRES_TEST_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        pytest.skip("No Chromium on PATH. Install it, or name it in GRAPHRES_TEST_CHROMIUM.")
    with sync_playwright() as playwright:
        _running.append(playwright.chromium.launch(executable_path=path, args=FLAGS))
        yield _running[0]
        _running.pop().close()
