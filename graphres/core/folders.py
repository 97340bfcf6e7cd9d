"""Where graphres keeps things. Neither function creates its folder."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The user's data, which nothing can rebuild: the local server's database."""
    return _chosen("GRAPHRES_HOME", platformdirs.user_data_path("graphres", appauthor=False) / "home")


def cache() -> Path:
    """Downloads and compiled code, shared by every home and safe to delete."""
    return _chosen("GRAPHRES_CACHE", platformdirs.user_cache_path("graphres", appauthor=False))


def _chosen(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
