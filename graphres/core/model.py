"""All that a run learned, and the file that carries it to other data. Loading one runs no code.

A learned part only corrects what ships with graphres, so the model names the version that each part was fitted with.
A part of another version is never applied: see `stages/versions.py`.
"""

import hashlib
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from graphres.core import plain
from graphres.core.arrays import Plain
from graphres.core.errors import InputError

FORMAT = 2


@dataclass(frozen=True)
class Version:
    """What a system's scores, learned part, frequencies and search keys depend on, besides the data."""

    #: A hash of the shipped weights.
    weights: str
    #: Numbers that are raised when the features, or the way from text to tokens, change.
    features: int
    tokeniser: int = 0


@dataclass(frozen=True)
class Model:
    #: The cluster columns and the scores that the ensemble was trained on, in order.
    systems: tuple[str, ...]
    scorers: tuple[str, ...]
    calibrated: tuple[str, ...]
    #: The systems that came from files.
    given: tuple[str, ...]
    #: What each built-in or Python system fitted, by its name, and the version of those that have one.
    learned: dict[str, Plain]
    versions: dict[str, Version]
    ensemble: Plain
    #: None in format 1, which named no versions.
    ensemble_version: Version | None

    def dumps(self) -> str:
        stored = asdict(self)
        return plain.dumps({"graphres_model": FORMAT, "checksum": _checksum(stored), **stored})

    @classmethod
    def loads(cls, text: str | bytes, origin: str) -> "Model":
        try:
            stored = plain.loads(text)
            if stored["graphres_model"] > FORMAT:
                raise InputError(
                    f"{origin} is a model of format {stored['graphres_model']}, and this graphres reads up to "
                    f"{FORMAT}. Upgrade graphres."
                )
            if stored["graphres_model"] == 1:
                stored |= {"versions": {}, "ensemble_version": None}
            elif stored["checksum"] != _checksum(stored):
                raise InputError(f"{origin} is damaged, or was edited. Make it again with --save-model.")
            return cls(
                systems=tuple(stored["systems"]),
                scorers=tuple(stored["scorers"]),
                calibrated=tuple(stored["calibrated"]),
                given=tuple(stored["given"]),
                learned=dict(stored["learned"]),
                versions={name: Version(**version) for name, version in stored["versions"].items()},
                ensemble=dict(stored["ensemble"]),
                ensemble_version=stored["ensemble_version"] and Version(**stored["ensemble_version"]),
            )
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{origin} is not a graphres model. Make one with --save-model.") from None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Model":
        try:
            return cls.loads(Path(path).read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None


def _checksum(stored: dict[str, Any]) -> str:
    """Of the fitted parts, whose insides only their own systems know, and whose arrays kernels index unchecked."""
    return hashlib.sha256(plain.dumps([stored["learned"], stored["ensemble"]]).encode()).hexdigest()[:16]
