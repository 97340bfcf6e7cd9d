"""Write a sample of each stored format to tests/formats/FORMAT, for later releases to open. Never overwrite one."""

import base64
import gzip
import json
import sys
from pathlib import Path

import polars as pl

import graphres
from graphres.store.connection import connect, locate
from graphres.store.state import FORMAT

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
NODES = "MATCH (n {graphres: 'sample'}) RETURN elementId(n) AS key, labels(n) AS labels, properties(n) AS properties"
LINKS = """MATCH (a {graphres: 'sample'})-[r]->(b)
RETURN elementId(a) AS start, elementId(b) AS end, type(r) AS type, properties(r) AS properties"""


def as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | bytearray) else str(value)


if __name__ == "__main__":
    sys.path.append(str(ROOT / "benchmarks"))
    from measuring import scratch

    folder = ROOT / "tests" / "formats" / str(FORMAT)
    folder.mkdir(parents=True)
    with scratch():
        # A frame, so that no path of this machine is stored.
        customers = pl.read_csv(EXAMPLES / "customers.csv", infer_schema=False)
        labels, systems = EXAMPLES / "labels.csv", sorted(EXAMPLES.glob("systems/*.csv"))
        graphres.resolve(EXAMPLES / "pages", in_memory=True, save_model=folder / "pages-model.json")
        graphres.resolve(customers[["id"]], systems=systems, in_memory=True, save_model=folder / "systems-model.json")
        graphres.resolve(customers, labels=labels, dataset="sample", save_model=folder / "table-model.json")
        graphres.same("c09", "c16", by="Ada", note="a sample")
        graphres.export(folder / "result.csv")
        graphres.export_state(folder / "state.zip")
        with connect(locate()) as driver:
            graph = [[row.data() for row in driver.execute_query(query).records] for query in (NODES, LINKS)]
        (folder / "graph.json.gz").write_bytes(gzip.compress(json.dumps(graph, default=as_text).encode()))
