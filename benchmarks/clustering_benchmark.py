"""Compare graphres's correlation clustering with bioimage-cpp's multicut solvers on large random graphs.

uv run --with bioimage-cpp python benchmarks/clustering_benchmark.py
"""

import time

import numpy as np
from bioimage_cpp.graph import UndirectedGraph, multicut

from graphres.clustering.correlation import correlate, objective
from graphres.core.arrays import distinct, pair_codes, pair_ends


def planted(size: int, noise: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clusters of 10 along a line, each node joined to 8 near ones, with Gaussian noise on gains of 1 and -1."""
    rng, ends = np.random.default_rng(0), np.repeat(np.arange(size), 8)
    left, right = pair_ends(distinct(pair_codes(ends, (ends + rng.integers(1, 16, len(ends))) % size)))
    return left, right, np.where(left // 10 == right // 10, 1.0, -1.0) + rng.normal(0, noise, len(left))


def theirs(solvers: list, size: int, left: np.ndarray, right: np.ndarray, gain: np.ndarray) -> np.ndarray:
    graph = UndirectedGraph.from_edges(size, np.column_stack([left, right]).astype(np.uint64))
    return multicut.ChainedMulticutSolvers(solvers).optimize(multicut.MulticutObjective(graph, gain))


SOLVERS = {
    "graphres": correlate,
    "greedy additive": lambda *graph: theirs([multicut.GreedyAdditiveMulticut()], *graph),
    "then Kernighan-Lin": lambda *graph: theirs(
        [multicut.GreedyAdditiveMulticut(), multicut.KernighanLinMulticut()], *graph
    ),
}

if __name__ == "__main__":
    correlate(100, *planted(100, 1))
    print("| Nodes | Noise | " + " | ".join(SOLVERS) + " |\n" + "|---" * (2 + len(SOLVERS)) + "|")
    for size, noise in ((10_000, 1.0), (10_000, 2.0), (100_000, 1.0), (100_000, 2.0)):
        graph, cells = planted(size, noise), []
        for solve in SOLVERS.values():
            started = time.perf_counter()
            labels = solve(size, *graph)
            cells.append(f"{objective(labels, *graph):,.0f} in {time.perf_counter() - started:.2f} s")
        print(f"| {size:,} | {noise} | " + " | ".join(cells) + " |", flush=True)
