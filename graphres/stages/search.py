"""Finding the stored neighbours of any references, through the index beside the graph."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from graphres.core.arrays import Ints, Plain, text_hashes
from graphres.core.protocol import Searchable, System
from graphres.core.references import References
from graphres.core.settings import Settings
from graphres.stages.proposing import task_for
from graphres.stages.rules import matching_values
from graphres.stages.versions import version_of
from graphres.store import index
from graphres.store.queries import Graph

#: Raised when the rules come to compare values in another way.
RULE_KEYS = 1


@dataclass(frozen=True)
class Search:
    settings: Settings
    systems: Sequence[System]
    learned: dict[str, Plain]
    statistics: dict[str, Plain]
    _opened: dict[tuple[str, ...], list[Ints]] = field(default_factory=dict)

    @property
    def whole_blocks(self) -> bool:
        """Namesakes are judged against everything else of their name."""
        return any(system.name == "namesakes" for system in self.systems)

    @property
    def is_open(self) -> bool:
        return bool(self._opened)

    @property
    def version(self) -> str:
        """What the keys depend on. An index of another version is rebuilt."""
        rules = [RULE_KEYS, self.settings.must_match, sorted(self.settings.compared_as.items())]
        return repr([*rules, *sorted((system.name, str(version_of(system))) for system in self.systems)])

    def keys(self, references: References) -> tuple[Ints, Ints]:
        """Positions, and a key that each holds."""
        found = [(np.empty(0, np.int32), np.empty(0, np.uint64))]
        for column, values in matching_values(references, self.settings):
            found.append(
                (values.is_not_null().arg_true().to_numpy(), text_hashes(column + "\x1f" + values.drop_nulls()))
            )
        task = task_for(references, self.settings)
        for system in self.systems:
            if isinstance(system, Searchable) and len(references):
                own = replace(task, learned=self.learned[system.name], statistics=self.statistics[system.name])
                found.append(system.search_keys(own))
        positions, keys = zip(*found, strict=True)
        return np.concatenate(positions), np.concatenate(keys)

    def index(self, graph: Graph, references: References, nodes: Ints) -> str:
        """Write a segment for these references, and return its name."""
        positions, keys = self.keys(references)
        return index.write(graph.generation, keys, nodes[positions])

    def neighbours(self, graph: Graph, segments: list[str], references: References) -> Ints:
        return graph.nodes("references_alive", nodes=self.holders(graph, segments, references))

    def holders(self, graph: Graph, segments: list[str], references: References) -> Ints:
        """The nodes that share a key with these references by the index. Some may be gone."""
        if (names := tuple(segments)) not in self._opened:
            self._opened[names] = index.opened(graph.generation, segments)
        return index.holders(self._opened[names], self.keys(references)[1], self.whole_blocks)
