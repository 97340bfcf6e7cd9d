"""All that a run learned, and the file that carries it to other data. Loading one runs no code."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path

from graphres.core import plain
from graphres.core.arrays import Plain
from graphres.core.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class Model:
    #: The cluster columns and the scores that the ensemble was trained on, in order.
    systems: tuple[str, ...]
    scorers: tuple[str, ...]
    calibrated: tuple[str, ...]
    #: The systems that came from files.
    given: tuple[str, ...]
    #: What each built-in or Python system fitted, by its name.
    learned: dict[str, Plain]
    ensemble: Plain

    def dumps(self) -> str:
        return plain.dumps({"graphres_model": FORMAT, **asdict(self)})

    @classmethod
    def loads(cls, text: str | bytes, origin: str) -> "Model":
        try:
            stored = plain.loads(text)
            if stored["graphres_model"] > FORMAT:
                raise InputError(
                    f"{origin} is a model of format {stored['graphres_model']}, and this graphres reads up to "
                    f"{FORMAT}. Upgrade graphres."
                )
            systems, scorers, calibrated, given = (
                tuple(stored[n]) for n in ("systems", "scorers", "calibrated", "given")
            )
            return cls(systems, scorers, calibrated, given, dict(stored["learned"]), dict(stored["ensemble"]))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{origin} is not a graphres model. Make one with --save-model.") from None

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Model":
        try:
            return cls.loads(Path(path).read_bytes(), str(path))
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
