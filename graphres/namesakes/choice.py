"""Which base systems and retrieval models a run uses, and what they are called."""

import re
from dataclasses import dataclass

from graphres.core.errors import InputError
from graphres.core.settings import Settings
from graphres.ensemble.experts import ALONE, CLASSIFIER
from graphres.namesakes.retrieval import topics

#: The system that fuses all retrieval models, and the score of its first classifier.
FUSED, FIRST_PASS = "namesakes", "namesake-pairs"
#: The score that is 0 for a pair that cannot be one person, and otherwise 1.
DIFFERENCES = "differences"
#: The paper's names for the retrieval models of pages.
NUMBERED = {
    "R1": "page",
    "R2": "region",
    "R3": "top-topics",
    "R4": "topics",
    "R5": "region-topics",
    "R6": "concepts",
    "R7": "phrases",
}
EXPERTS = {"pages": tuple(NUMBERED.values()), "papers": ("coauthor-initials", "words", "venue-words", "affiliation")}

#: Chen, Kalashnikov and Mehrotra's sets of 5, 10 and 20 are the first so many. A number is a threshold in per cent.
_ORDER = {
    "pages": "tfidf-10 tfidf-20 connections-0 relational rich-features tfidf-5 tfidf-7 tfidf-14 connections-50 "
    "connections-100 tfidf-3 tfidf-4 tfidf-6 tfidf-8 tfidf-9 tfidf-12 tfidf-17 tfidf-25 tfidf-30 node-thresholds",
    "papers": "attributes-10 relations-5 relations-30 combined-10 relational attributes-15 relations-15 combined-7 "
    "combined-14 connections-50 attributes-7 attributes-20 attributes-30 relations-50 combined-5 combined-20 "
    "connections-0 connections-100 rich-features node-thresholds",
}
CHEN = {kind: tuple(names.split()) for kind, names in _ORDER.items()}
#: Those that run beside the fused system when none is named.
DEFAULT = {
    "pages": ("tfidf-10", "connections-0", "relational", "rich-features"),
    "papers": ("relations-15", "connections-100", "relational", "rich-features"),
}


@dataclass(frozen=True)
class Choice:
    fused: bool
    #: The views that the logistic pair classifier reads. Each is also clustered alone.
    experts: tuple[str, ...]
    chen: tuple[str, ...]
    #: Whether the pair classifier's strongest pairs of each reference are all kept as candidates.
    for_experts: bool


def choose(settings: Settings, kind: str, views: tuple[str, ...]) -> Choice:
    usual = tuple(view for view in EXPERTS[kind] if view in views)
    asked = settings.method in ("weighted-experts", "expert-clusters")
    if settings.base_systems is None:
        return Choice(True, usual if asked else (), DEFAULT[kind], asked)
    names = tuple(dict.fromkeys(NUMBERED.get(name.upper(), name.removeprefix(ALONE)) for name in settings.base_systems))
    families = {_family(name) for name in CHEN[kind]}
    chen = tuple(name for name in names if _family(name) in families)
    models = tuple(view for view in views if view in names)
    for name in set(names) - {*chen, *models, FUSED, CLASSIFIER}:
        if name in topics.VIEWS and kind == "pages":
            raise InputError(f"The retrieval model {name} learns from a corpus. Give one with --topics.")
        known = ", ".join([FUSED, CLASSIFIER, *sorted(families), *views])
        raise InputError(f"There is no base system or retrieval model {name!r} for {kind}. Choose from {known}.")
    experts = models or (usual if asked or CLASSIFIER in names else ())
    return Choice(FUSED in names, experts, chen, asked or bool(experts) and FUSED not in names)


def _family(name: str) -> str:
    return re.sub(r"-[0-9]{1,3}$", "-N", name)
