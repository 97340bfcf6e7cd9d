"""What still holds of a model that another release, or other weights, fitted."""

from collections.abc import Sequence
from dataclasses import replace

from graphres.core.model import Model, Version
from graphres.core.protocol import System
from graphres.ensemble import versions as ensemble_versions


def version_of(system: System) -> Version | None:
    """A system of the user's own need not have one."""
    version = getattr(system, "version", None)
    return version if isinstance(version, Version) else None


def outdated(model: Model, systems: Sequence[System]) -> list[str]:
    """The systems that have changed since the model was fitted. Nothing that they learned or counted then applies."""
    return [system.name for system in systems if version_of(system) != model.versions.get(system.name)]


def with_current_ensemble(model: Model) -> Model | None:
    """The model with its ensemble in today's form, or None if it has no such form."""
    ensemble = ensemble_versions.carried_over(model.ensemble, model.ensemble_version)
    if ensemble is None:
        return None
    return replace(model, ensemble=ensemble, ensemble_version=ensemble_versions.current())
