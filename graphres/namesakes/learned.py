"""What lasts between runs: the default weights, what labels added, and the dataset's counts."""

import gzip
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from graphres.core import plain, shipped
from graphres.core.arrays import Ints, Plain, no_rows
from graphres.core.errors import InputError
from graphres.learning.partial_labels import find_codes
from graphres.namesakes.classifier import Classifier
from graphres.namesakes.retrieval.background import Census

#: training/namesake_weights.py writes it. It holds coefficients and trees, and nothing of any text.
SHIPPED = Path(__file__).with_name("namesakes.json.gz")
#: The stages that have a classifier, beside one for each set of retrieval models in `stein`.
PAIRS, MERGES = "pairs", "merges"

#: By stage.
Classifiers = dict[str, Classifier]


@dataclass(frozen=True)
class Learned:
    #: "pages", "pages with topics" or "papers".
    profile: str
    #: For each fold, the classifiers that were fitted on the labels of the others. None without labels.
    folds: tuple[Classifiers, ...] = ()
    #: The share of the log odds that the default weights keep beside them.
    default_share: float = 1.0

    @classmethod
    def from_plain(cls, stored: Plain) -> "Learned":
        return cls(stored["profile"], tuple(map(_classifiers, stored["folds"])), stored["default_share"])


@dataclass(frozen=True)
class Statistics:
    #: The kind of each column.
    columns: dict[str, str]
    census: Census
    #: The sorted hashes of the keys of the references that classifiers were fitted on, and the fold of each.
    hashes: Ints = field(default_factory=no_rows)
    folds: Ints = field(default_factory=no_rows)

    def folds_of(self, hashes: Ints) -> Ints:
        """-1 for a reference that no classifier saw."""
        at, found = find_codes(self.hashes, hashes)
        return np.where(found, np.r_[self.folds, -1][at], -1)

    @classmethod
    def from_plain(cls, stored: Plain) -> "Statistics":
        return cls(stored["columns"], Census.from_plain(stored["census"]), stored["hashes"], stored["folds"])


def default_weights(profile: str) -> Classifiers:
    path = shipped.path(SHIPPED)
    if profile not in _read(path):
        raise InputError(f"The default weights in {path} are not for {profile}.")
    return _read(path)[profile]


def write_weights(profiles: dict[str, Classifiers], path: Path) -> None:
    """Profiles that the file has already, and that are not given, stay."""
    profiles = (_read(path) if path.exists() else {}) | profiles
    stored = {profile: {stage: asdict(one) for stage, one in stages.items()} for profile, stages in profiles.items()}
    path.write_bytes(gzip.compress(plain.dumps(stored).encode(), mtime=0))


@cache
def _read(path: Path) -> dict[str, Classifiers]:
    try:
        return {
            profile: _classifiers(stages) for profile, stages in plain.loads(gzip.decompress(path.read_bytes())).items()
        }
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise InputError(f"Cannot read the default weights in {path}: {error}") from None


def _classifiers(stored: Plain) -> Classifiers:
    return {stage: Classifier(**fitted) for stage, fitted in stored.items()}
