"""Which of the ensemble's earlier models still apply."""

from graphres.core.arrays import Plain
from graphres.core.errors import InputError
from graphres.core.model import Version
from graphres.ensemble import baselines, ere
from graphres.ensemble.methods import AUTO, EXPERTS

#: What a model of format 1 holds, by its method. That format has no checksum that would show a damaged file.
_FORMAT_1 = {
    AUTO: ("prior", "members", "ignored", "coverage"),
    **dict.fromkeys(baselines.METHODS, ("shares",)),
    baselines.BEST: ("shares", "best"),
    ere.STAND: ("meta",),
    ere.EXTENDED: ("meta", "regressions", "alpha"),
    ere.WEIGHTED: ("meta", "regressions", "alpha", "correctness"),
    **dict.fromkeys(EXPERTS, ()),
}


def current() -> Version:
    """It names no weights, since a model holds its own copy of them."""
    return Version(weights="", features=1)


def carried_over(model: Plain, version: Version | None) -> Plain | None:
    """The model in today's form, or None if it cannot apply. Format 1 has no version.

    A model of format 1 over the user's own systems always applies, and gives the entities that it gave.
    """
    if version is None:
        due = _FORMAT_1.get(str(model.get("method")))
        lacking = ["method"] if due is None else [key for key in ("systems", *due) if key not in model]
        if not lacking and model["method"] == AUTO:
            lacking = [key for key in ("leader", "lead", "vote") if key not in model["prior"]]
        if lacking:
            raise InputError(f"The model is damaged: its ensemble lacks {lacking[0]}. Make it again with --save-model.")
    return model if version in (None, current()) else None
