import polars as pl
import pytest

from graphres.core.settings import Settings
from graphres.inputs.references import read_references
from graphres.stages.proposing import task_for


@pytest.fixture(scope="session")
def task_of():
    """A task on a frame, or on lines of values between bars. Positions are rows, and `entity` is no evidence."""

    def make(table, **settings):
        if isinstance(table, str):
            header, *rows = (
                [value.strip() or None for value in line.split("|")] for line in table.strip().splitlines()
            )
            table = pl.DataFrame(rows, dict.fromkeys(header, pl.String), orient="row")
        table = table.with_columns(id=pl.int_range(pl.len()).cast(pl.String).str.zfill(6))
        chosen = Settings(ignore=("entity",) if "entity" in table.columns else (), **settings)
        return task_for(read_references([table], chosen), chosen)

    return make
