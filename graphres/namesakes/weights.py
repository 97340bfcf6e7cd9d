"""The default weights, which scripts/namesake_weights.py fits on labelled public data."""

import gzip
import os
from functools import cache
from pathlib import Path

from graphres.core import plain
from graphres.core.arrays import Plain
from graphres.core.errors import InputError

SHIPPED = Path(__file__).with_name("weights.json.gz")


def default_weights() -> Plain:
    """The classifiers of each profile, and the background of each kind. GRAPHRES_WEIGHTS names another such file."""
    return _read(os.environ.get("GRAPHRES_WEIGHTS") or SHIPPED)


def write_weights(weights: Plain, path: Path) -> None:
    path.write_bytes(gzip.compress(plain.dumps(weights).encode(), mtime=0))


@cache
def _read(path: str | Path) -> Plain:
    try:
        return plain.loads(gzip.decompress(Path(path).read_bytes()))
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"Cannot read the default weights in {path}: {error}") from None
