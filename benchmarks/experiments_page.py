"""The text of docs/experiments.md. Every figure of ours, and every verdict, is computed from the results."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from graphres.evaluation.comparison import METHOD, SIGNIFICANCE, Comparison, Entry
from graphres.evaluation.metrics import COUNT

NAME_SETS = {"weps1": "pages", "weps2-tokens": "pages", "arnetminer": "papers", "han-dblp": "papers"}
TABLE_SETS = ("cora", "febrl3", "historical-50k", "chicago-ece", "affiliations", "dblp-acm", "abt-buy")
PEERS = {"splink": "Splink", "dedupe": "dedupe", "pyjedai": "pyJedAI", "goldenmatch": "GoldenMatch"}
COUNTS = (5, 10, 20)
MEASURES = {"purity": "Fp", "bcubed": "B³", "pairwise": "F1"}

#: Chen, Kalashnikov and Mehrotra 2009, in thousandths. Table 5: Fp, B-cubed and F1 for 5, 10 and 20 base systems.
#: Table 7: Fp and B-cubed for 5 and 10.
PUBLISHED = {
    "BestBase": ((856, 817, 709, 872, 818, 715, 872, 818, 715), (855, 821, 876, 847)),
    "MajorVot": ((846, 793, 668, 872, 830, 726, 857, 802, 682), (836, 799, 872, 842)),
    "WtVot": ((850, 807, 697, 867, 817, 733, 861, 811, 726), (857, 824, 877, 850)),
    "BestClustering": ((822, 770, 599, 859, 815, 682, 840, 783, 657), (836, 799, 845, 808)),
    "BALLS": ((846, 794, 674, 878, 844, 763, 864, 815, 719), (835, 797, 849, 814)),
    "Agglomerative": ((850, 797, 676, 861, 817, 714, 852, 797, 685), (836, 799, 855, 821)),
    "StandERE": ((856, 811, 714, 872, 828, 741, 867, 825, 744), (858, 828, 873, 843)),
    "ExtendedERE": ((902, 877, 775, 908, 880, 798, 910, 882, 801), (869, 836, 880, 849)),
    "WeightedERE": ((929, 902, 864, 930, 911, 872, 935, 919, 890), (880, 854, 908, 889)),
}
#: The last row of its Table 6.
PUBLISHED_MEANS = {
    "BestBase": 872, "MajorVot": 857, "WtVot": 862, "BestClustering": 840, "BALLS": 864, "Agglomerative": 852,
    "ExtendedERE": 895, "BestIndiv": 909, "WeightedERE": 935,
}  # fmt: skip
#: As many names as that table has.
NAMES = 12

Results = dict[tuple[str, str], Any]
#: For one set, the comparison with each count of base systems.
Runs = dict[int, Comparison]


def page(results: Results) -> str:
    chen = {name: {n: restored(results[name, "chen"][str(n)]) for n in COUNTS} for name in NAME_SETS}
    parts = [
        "# Experiments",
        """The experiments of Chen, Kalashnikov and Mehrotra (2009) on public labelled data, graphres beside other
        tools, and a test of the default method. `python benchmarks/experiments.py --data DIR` writes this page; the
        measures and the cross-validation are those of [`compare`](evaluation.md).""",
        """**The papers' own data could not be had.** Their figures stand beside ours to compare the order of the
        methods, not the level. Here weps1 (Artiles, Gonzalo and Sekine) and weps2-tokens (WePS-2) are web pages by
        person name, and arnetminer (Tang's group) and han-dblp (Han and others) are papers by author name. graphres
        was developed with all the sets on this page in view, so its own figures may be lower on new data.""",
        *claims(chen),
        *methods_tables(chen),
        *names_table(chen),
        *contexts(chen),
        "## Stein and Meyer zu Eissen's Table 1",
        "It stands, with ours and the verdict on it, in [retrieval-models.md](retrieval-models.md).",
        *peers(results),
        *auto(results, chen),
    ]
    return "\n\n".join(part if part[0] in "#|-" else fill(part) for part in parts) + "\n"


def restored(saved: dict[str, Any]) -> Comparison:
    return Comparison(**saved | {"tried": [Entry(**entry) for entry in saved["tried"]]})


def fill(text: str) -> str:
    return textwrap.fill(" ".join(text.split()), 120, break_on_hyphens=False, break_long_words=False)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def figure(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def bold_best(values: Sequence[float]) -> list[str]:
    return [f"**{figure(v)}**" if figure(v) == figure(max(values)) else figure(v) for v in values]


def f(run: Comparison, name: str, measure: str = "bcubed") -> float:
    return run.scores(run[name])[measure].f


def significant(run: Comparison, name: str, other: str) -> bool:
    return run.p_value(run[name], run[other]) < SIGNIFICANCE


def each(test: Callable[[Comparison], bool]) -> Callable[[Runs], list[bool]]:
    return lambda runs: [test(run) for run in runs.values()]


def rising(name: str) -> Callable[[Runs], list[bool]]:
    return lambda runs: [f(more, name) > f(fewer, name) for fewer, more in pairwise(runs.values())]


UNTAUGHT = ("MajorVot", "BestClustering", "BALLS", "Agglomerative")
CLAIMS = {
    "No base system is best on every name": each(lambda run: significant(run, "BestIndiv", "BestBase")),
    "Methods that only seek agreement do not significantly beat the best base system": each(
        lambda run: not any(significant(run, name, "BestBase") for name in UNTAUGHT)
    ),
    "ExtendedERE is significantly better than the best base system": each(
        lambda run: significant(run, "ExtendedERE", "BestBase")
    ),
    "WeightedERE is significantly better than the best base system": each(
        lambda run: significant(run, "WeightedERE", "BestBase")
    ),
    "Context helps: ExtendedERE is above StandERE": each(lambda run: f(run, "ExtendedERE") > f(run, "StandERE")),
    "WeightedERE is the best of the paper's methods": each(
        lambda run: max(PUBLISHED, key=lambda name: f(run, name)) == "WeightedERE"
    ),
    "WeightedERE is above even the best base system of each name": each(
        lambda run: f(run, "WeightedERE") > f(run, "BestIndiv")
    ),
    "ExtendedERE improves with more base systems": rising("ExtendedERE"),
    "WeightedERE improves with more base systems": rising("WeightedERE"),
}


def claims(chen: dict[str, Runs]) -> list[str]:
    rows = []
    for claim, test in CLAIMS.items():
        found = [test(runs) for runs in chen.values()]
        share = np.mean(found)
        verdict = "holds" if share == 1 else "mostly holds" if share >= 0.75 else "holds in part"
        rows.append([claim, *(f"{sum(x)} of {len(x)}" for x in found), "**does not hold**" if share < 0.5 else verdict])
    return [
        "## Which of Chen's claims hold",
        """Each claim is checked on B-cubed F with 5, 10 and 20 base systems, or on the two steps between them. It holds
        if it is true every time, mostly from three times in four, and in part from half. Significance is the paper's:
        a one-tailed paired t-test over names, at 0.05.""",
        table(["Claim", *chen, "Verdict"], rows),
    ]


def methods_tables(chen: dict[str, Runs]) -> list[str]:
    parts = [
        "## The methods with 5, 10 and 20 base systems",
        """Means over names, in three folds of names, where the paper leaves one name out. The base systems are ours,
        written after the paper's descriptions, and the methods see only their clusters. Fp is the F of purity and
        inverse purity, B³ is B-cubed F, and F1 is pairwise. The best of each column is bold.""",
    ]
    papers = {
        "pages": ("Web pages (Table 5)", "WWW'05", 0, [(n, m) for n in COUNTS for m in MEASURES]),
        "papers": ("Publications (Table 7)", "RealPub", 1, [(n, m) for n in COUNTS[:2] for m in list(MEASURES)[:2]]),
    }
    for kind, (title, data, place, cells) in papers.items():
        published = np.array([figures[place] for figures in PUBLISHED.values()]) / 1000
        parts += [f"### {title}", _grid(f"Published: {data}", list(PUBLISHED), cells, published)]
        names, cells = [*PUBLISHED, "auto"], [(n, m) for n in COUNTS for m in MEASURES]
        for name in (name for name in chen if NAME_SETS[name] == kind):
            ours = np.array([[f(chen[name][n], method, m) for n, m in cells] for method in names])
            parts.append(_grid(name, names, cells, ours))
    return parts


def _grid(title: str, names: list[str], cells: list[tuple[int, str]], values: Any) -> str:
    columns = [bold_best(column.tolist()) for column in values.T]
    return table([title, *(f"{MEASURES[m]}, {n}" for n, m in cells)], zip(names, *columns, strict=True))


def names_table(chen: dict[str, Runs]) -> list[str]:
    names = [*PUBLISHED_MEANS, "auto"]
    runs = {name: replace(each[20], measure="purity") for name, each in chen.items()}
    run = runs["weps1"]
    sizes, values = run.best_system.sums[:, COUNT], np.array([run.by_unit(run[name]) for name in names]).T
    rows = [
        [f"Name {place}, {sizes[unit]:.0f} pages", *map(figure, values[unit]), run.best_by_unit[unit].name]
        for place, unit in enumerate(np.argsort(-sizes, kind="stable")[:NAMES], 1)
    ]
    for name, run in runs.items():
        winners = f"{len({entry.name for entry in run.best_by_unit})} different"
        rows.append([f"**Mean, {name}**", *(figure(run.f(run[method])) for method in names), winners])
    rows.append(["**Mean, published**", *(figure(v / 1000) for v in PUBLISHED_MEANS.values()), "", "7 different"])
    return [
        "## By name (Table 6)",
        f"""Fp with 20 base systems, for the {NAMES} names of weps1 that have most pages, and the means over all names.
        They are real people's, so they are numbered here.""",
        table(["", *names, "Best base system"], rows),
    ]


def contexts(chen: dict[str, Runs]) -> list[str]:
    learned = ("ExtendedERE", "WeightedERE")
    rows = [
        [entry.name, *(f"{f(runs[10], entry.name) - f(runs[10], method):+.3f}" for runs in chen.values())]
        for method in learned
        for entry in chen["weps1"][10].tried
        if entry.name.startswith(f"{method} without")
    ]
    return [
        "## Each context feature left out",
        "The change in B-cubed F with 10 base systems. Below zero, the feature was helping.",
        table(["", *chen], rows),
    ]


def peers(results: Results) -> list[str]:
    modes, rows, losses = ("no labels", "labels", "combined"), [], []
    for name in TABLE_SETS:
        scores = results[name, "peers"]
        best = {tool: max((v for k, v in scores.items() if k.startswith(tool)), default=None) for tool in PEERS}
        cells = [
            "–" if top is None else figure(scores[tool]) + f" ({figure(top)})" * (figure(top) != figure(scores[tool]))
            for tool, top in best.items()
        ]
        rows.append([name, *cells, *(figure(scores[mode]) for mode in modes)])
        winner = max(PEERS, key=lambda tool: best[tool] or 0)
        top = scores[max((k for k in scores if k not in modes), key=scores.__getitem__)]
        behind = [f"{mode} by {figure(top - scores[mode])}" for mode in modes if round(top - scores[mode], 3) > 0]
        losses += [f"- {name}, to {PEERS[winner]}: {', '.join(behind)}."] * bool(behind)
    return [
        "## Beside other tools",
        """Pairwise F on the test entities of each table. Splink, dedupe and pyJedAI were configured for each set and
        tuned on its training labels. In brackets is a tool's stricter or looser setting, where that did better on the
        test entities. A dash is a set with no output from that tool. graphres is told only which sources have no
        duplicates. It runs with no labels, with the training labels, and combining the other tools' clusters with
        those labels and no fields.""",
        table(["Set", *PEERS.values(), *(f"graphres, {mode}" for mode in modes)], rows),
        *(["Where graphres loses to the best of them:", "\n".join(losses)] if losses else ["graphres loses on none."]),
    ]


def auto(results: Results, chen: dict[str, Runs]) -> list[str]:
    runs = {}
    for name in (*NAME_SETS, *TABLE_SETS):
        runs |= {(name, f"Chen's {count}"): run for count, run in chen.get(name, {}).items()}
        runs |= {(name, "other tools"): restored(results[name, "given"])} if name in TABLE_SETS else {}
        runs[name, "built in"] = restored(results[name, "built_in"])
    rows, tests = [], []
    for (name, systems), run in runs.items():
        ours = run["auto"]
        others = [entry for entry in run.tried if entry.kind == METHOD and entry is not ours]
        tests += [run.p_value(entry, ours) for entry in others]
        best = max(others, key=run.f)
        better = [f"{entry.name} (p = {figure(run.p_value(entry, ours))})" for entry in run.better_than("auto")]
        figures = figure(run.f(run.best_system)), figure(run.f(ours)), f"{figure(run.f(best))} {best.name}"
        rows.append([name, systems, *figures, ", ".join(better) or "none"])
    worse, found = sum(row[-1] != "none" for row in rows), np.array(tests)
    verdict = (
        f"**auto is nowhere significantly worse than another method**, in {len(rows)} runs and {len(found)} tests."
    )
    if worse:
        verdict = f"""**auto is significantly worse than another method in {worse} of {len(rows)} runs.** Of
        {len(found)} tests, {(found < SIGNIFICANCE).sum()} have p under 0.05. With Bonferroni's correction for so many,
        {(found < SIGNIFICANCE / len(found)).sum()} remain."""
    return [
        "## Is auto ever worse?",
        verdict,
        """Three folds on all the labels. Names are split by name, scored by mean B-cubed F and tested over names.
        Tables are split by entity, scored by pairwise F and tested over 21 groups of entities. To save time,
        historical-50k is cut to a fifth of its entities and, for the built-in systems, arnetminer and han-dblp to a
        third of their names. The default weights for namesakes were fitted on these four sets of names, which
        flatters their built-in rows: [benchmarks.md](benchmarks.md#namesakes) leaves each set out in turn.""",
        table(["Set", "Base systems", "BestBase", "auto", "Best other method", "Significantly better than auto"], rows),
    ]
