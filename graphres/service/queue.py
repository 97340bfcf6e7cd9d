"""The doubts that reviewers share. Each is handed to one of them at a time."""

import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from graphres.commands.doubts import DOUBTFUL, POOL, Doubt, doubts, side_by_side
from graphres.commands.entity import golden_record, sentence
from graphres.commands.explain import explain_pair
from graphres.service.schemas import Question, Side
from graphres.stages.editing import Editor
from graphres.store import reading

Pair = tuple[str, str]

SECONDS_TO_ANSWER = 300
#: Finding the doubts reads every candidate. It is repeated after a change, but only for this share of the time...
SHARE_OF_TIME = 0.02
#: ...unless it takes less than this, in seconds.
QUICK = 0.5


@dataclass
class _Found:
    doubts: list[Doubt]
    #: The generation and the run that they were found in.
    run: tuple[str, int]
    good_until: float


@dataclass
class Queue:
    """Of one dataset."""

    _found: dict[bool, _Found] = field(default_factory=dict)
    #: For each reviewer, the pair that they were last given, and until when it is theirs.
    _given: dict[str, tuple[Pair, float]] = field(default_factory=dict)
    _turn: threading.Lock = field(default_factory=threading.Lock)

    def next(self, editor: Editor, reviewer: str, skipped: Collection[Pair], sure_too: bool) -> Question:
        with self._turn:
            now = time.monotonic()
            self._given = {who: given for who, given in self._given.items() if given[1] > now}
            own, _ = self._given.pop(reviewer, (None, 0))
            # By reference, since a pair in the hands of another may be found again with other ends.
            busy = {key for pair, _ in self._given.values() for key in pair}
            left, counted = self._open(editor, sure_too)
            for doubt in sorted(left, key=lambda doubt: (doubt.left, doubt.right) != own):
                pair = doubt.left, doubt.right
                if pair in skipped or busy & {*pair}:
                    continue
                if question := _as_it_is_now(editor, doubt, len(left), counted == POOL):
                    self._given[reviewer] = pair, now + SECONDS_TO_ANSWER
                    return question
                left.remove(doubt)
            return Question(doubt=None, why=None, sides=[], left=len(left), more=False)

    def count(self, editor: Editor) -> int:
        with self._turn:
            return len(self._open(editor, False)[0])

    def _open(self, editor: Editor, sure_too: bool) -> tuple[list[Doubt], int]:
        """The doubts without a decision, and how many were found."""
        decided = set(reading.decisions(editor.graph).select("left", "right").rows())
        found, run = self._found.get(sure_too), (editor.graph.generation, editor.state.run)
        left = [doubt for doubt in found.doubts if (doubt.left, doubt.right) not in decided] if found else []
        if found is None or found.run != run and (not left or time.monotonic() > found.good_until):
            started = time.monotonic()
            left = doubts(editor.dataset, POOL, decided, 0 if sure_too else DOUBTFUL)
            took = time.monotonic() - started
            found = self._found[sure_too] = _Found([*left], run, started + (took > QUICK) * took / SHARE_OF_TIME)
        return left, len(found.doubts)


def _as_it_is_now(editor: Editor, doubt: Doubt, left: int, more: bool) -> Question | None:
    """None if another command has settled it since it was found."""
    stored = reading.load(editor.dataset, editor.graph.nodes("references_find", ids=[doubt.left, doubt.right]))
    entities = stored.members.select("entity", "size").rows()
    if len(entities) < 2 or (entities[0] == entities[1]) != doubt.together:
        return None
    why = sentence(explain_pair(editor, doubt.left, doubt.right).clues)
    doubt = replace(doubt, fields=side_by_side(stored.records, 0, 1))
    sides = [Side(entity=entity, size=size, golden=golden_record(editor, entity)) for entity, size in entities]
    return Question(doubt=doubt, why=why, sides=sides, left=left, more=more)
