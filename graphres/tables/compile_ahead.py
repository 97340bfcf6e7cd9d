"""Run beside an installation's first `resolve`: it calls the kernels that take longest to compile, on two rows."""

import gc

import numpy as np
import polars as pl

from graphres.clustering.correlation import correlate
from graphres.core.constraints import Constraints
from graphres.core.protocol import Task
from graphres.core.references import Labels, References
from graphres.core.settings import Settings
from graphres.tables.comparison import Comparer
from graphres.tables.names import name_keys
from graphres.tables.roles import infer_layout
from graphres.tables.table import Table


def call_kernels() -> None:
    fields = pl.DataFrame({"name": ["Ada Quill", "Ada Quil"]})
    references = References(pl.Series(["a", "b"]), fields, ("name",), np.arange(2))
    task = Task(references, Settings(), Labels.none(2), Constraints())
    table = Table.read(task, infer_layout(references, task.settings))
    left, right = np.array([[0], [1]], np.int32)
    Comparer.of(table.layout, table.dataset.frequencies).compare(table.records, left, right)
    correlate(2, left, right, np.ones(1))
    name_keys(table.records, table.blocks, 1)


if __name__ == "__main__":
    gc.disable()  # numba makes millions of objects, and this process soon ends
    call_kernels()
