"""Which of the ensemble's earlier models still apply."""

from graphres.core.arrays import Plain
from graphres.core.model import Version


def current() -> Version:
    return Version(weights="", features=1)


def carried_over(model: Plain, version: Version | None) -> Plain | None:
    """The model in today's form, or None if it cannot apply. Format 1 has no version.

    A model of format 1 over the user's own systems always applies, and gives the entities that it gave.
    """
    return model if version in (None, current()) else None
