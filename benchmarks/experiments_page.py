"""The text of docs/experiments.md. Every figure of ours, and every verdict, is computed from the results."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from graphres.evaluation.comparison import SIGNIFICANCE, Comparison, Entry
from graphres.evaluation.metrics import COUNT

NAME_SETS = {"weps1": "pages", "weps2-tokens": "pages", "arnetminer": "papers", "han-dblp": "papers"}
PEERS = {"splink": "Splink", "dedupe": "dedupe", "pyjedai": "pyJedAI", "goldenmatch": "GoldenMatch"}
JOBS, LEARNED, PAPER = ("tables", "pages", "papers"), ("ExtendedERE", "WeightedERE"), "VCSs and fanouts"
#: A smaller change in a score is not counted as one.
NOISE = 0.005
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

#: By the name of a set, its figures from experiments_default.py.
Sets = dict[str, dict[str, Any]]
#: For one set, the comparison with each count of base systems.
Runs = dict[int, Comparison]


def page(results: dict[str, Any]) -> str:
    chen = {name: {n: restored(results[name][str(n)]) for n in COUNTS} for name in NAME_SETS}
    sets = results["default"]["sets"]
    parts = [
        "# Experiments",
        "Does combining systems help, and does context? This page measures it on public labelled data.",
        summary(sets, chen),
        """`benchmarks/experiments.py` writes this page, and its `--help` gives the steps.
        [Benchmarks](benchmarks.md#the-sets)
        names each set's origin. Every figure of the default is from weights that never saw that set or another from
        its origin, except that the base systems on each WePS set saw the other one. The design and its constants were
        chosen with all the sets in view, so expect less on new data.""",
        *labels(sets),
        *ablation(sets),
        *confidence(results["default"]["confidence"]),
        *peers(sets),
        *claims(chen),
        *methods_tables(chen),
        *names_table(chen),
        *contexts(chen),
        "## Stein and Meyer zu Eissen's Table 1",
        "It stands, with ours and the verdict on it, in [retrieval-models.md](retrieval-models.md).",
    ]
    return "\n\n".join(part if part[0] in "#|-" else fill(part) for part in parts) + "\n"


def restored(saved: dict[str, Any]) -> Comparison:
    return Comparison(**saved | {"tried": [Entry(**entry) for entry in saved["tried"]]})


def fill(text: str, width: int = 120) -> str:
    return textwrap.fill(" ".join(text.split()), width, break_on_hyphens=False, break_long_words=False)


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


def verdict_on(claim: str, chen: dict[str, Runs]) -> str:
    found = np.concatenate([CLAIMS[claim](runs) for runs in chen.values()])
    return f"{found.sum()} of {len(found)}"


def claims(chen: dict[str, Runs]) -> list[str]:
    rows = []
    for claim, test in CLAIMS.items():
        found = [test(runs) for runs in chen.values()]
        share = np.mean(found)
        verdict = "holds" if share == 1 else "mostly holds" if share >= 0.75 else "holds in part"
        rows.append([claim, *(f"{sum(x)} of {len(x)}" for x in found), "**does not hold**" if share < 0.5 else verdict])
    return [
        "## Which of Chen's claims hold",
        """**The paper's own data could not be had.** Its figures stand beside ours to compare the order of the methods,
        not the level. Here weps1 and weps2-tokens are web pages by person name, and arnetminer and han-dblp are papers
        by author name. The measures and the cross-validation are those of [`compare`](evaluation.md).""",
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
    rows = [
        [entry.name, *(f"{f(runs[10], entry.name) - f(runs[10], method):+.3f}" for runs in chen.values())]
        for method in LEARNED
        for entry in chen["weps1"][10].tried
        if entry.name.startswith(f"{method} without")
    ]
    return [
        "## Each context feature left out",
        "The change in B-cubed F with 10 base systems. Below zero, the feature was helping.",
        table(["", *chen], rows),
    ]


def change(value: float) -> str:
    return f"{value:+z.3f}".replace("0.", ".", 1)


def of_job(sets: Sets, job: str) -> Sets:
    return {name: one for name, one in sets.items() if one["job"] == job}


def best_system(sets: Sets) -> str:
    """Of one job: the system with the highest mean."""
    systems = next(iter(sets.values()))["systems"]
    return max(systems, key=lambda system: sum(one["systems"].get(system, 0) for one in sets.values()))


def summary(sets: Sets, chen: dict[str, Runs]) -> str:
    best = {job: best_system(of_job(sets, job)) for job in JOBS}
    auto = np.array([one["auto"] for one in sets.values()])
    single = np.array([one["systems"][best[one["job"]]] for one in sets.values()])
    plain, local = (np.mean([one["without"][part] for one in sets.values()]) for part in ("context", PAPER))
    gains, harm = auto - single, [after - before for one in sets.values() for before, after in _labelled(one)]
    significant_ones = (verdict_on(f"{m} is significantly better than the best base system", chen) for m in LEARNED)
    lines = [
        f"""Over {len(sets)} sets without labels, the default scores {figure(auto.mean())} on the mean, and the best
        single system of each job {figure(single.mean())}: {change(gains.mean())}. It is better by over {figure(NOISE)}
        on {(gains > NOISE).sum()} of them and worse on {(gains < -NOISE).sum()}, from {change(gains.min())} to
        {change(gains.max())}.""",
        f"""Without context it scores {figure(plain)}, and without only the features from VCSs and fanouts
        {figure(local)}.""",
        f"""Labels change a score by {change(np.mean(harm))} on the mean. Of {len(harm)} runs with labels,
        {sum(gain < -NOISE for gain in harm)} are worse than without by over {figure(NOISE)}.""",
        """With labels, on names, ExtendedERE is significantly better than the best base system in {} runs, and
        WeightedERE in {}.""".format(*significant_ones),
    ]
    return "\n".join(textwrap.indent(fill(line, 118), "  ").replace("  ", "- ", 1) for line in lines)


def _labelled(one: dict[str, Any]) -> list[list[float]]:
    return [one[mode] for mode in ("few", "labels") if mode in one]


def ablation(sets: Sets) -> list[str]:
    parts = [
        "## The default beside its base systems",
        """Without labels, by the same measures. "No context"
        is the meta-classifier fitted again on the systems' decisions and scores alone. "No VCS" lacks only the size of
        the VCS, and the features from its numbers of clusters and from each system's fanouts. The best of each row is
        bold.""",
    ]
    for job in JOBS:
        own = of_job(sets, job)
        systems = list(next(iter(own.values()))["systems"])
        scores = {
            name: [
                *(one["systems"].get(s, 0) for s in systems),
                one["without"]["context"],
                one["without"][PAPER],
                one["auto"],
            ]
            for name, one in own.items()
        }
        scores["**Mean**"] = np.mean(list(scores.values()), axis=0).tolist()
        rows = [[name, *bold_best(values)] for name, values in scores.items()]
        parts.append(table([job.title(), *(f"`{s}`" for s in systems), "No context", "No VCS", "Default"], rows))
        if dropped := [system for system in systems if system in next(iter(own.values()))["without"]]:
            means = (np.mean([one["without"][s] - one["auto"] for one in own.values()]) for s in dropped)
            listed = ", ".join(f"{change(mean)} without `{s}`" for s, mean in zip(dropped, means, strict=True))
            parts.append(f"Fitted again without one system's features, the mean changes by {listed}.")
    return parts


def labels(sets: Sets) -> list[str]:
    def cell(one: dict[str, Any], mode: str) -> str:
        return f"{figure(one[mode][1])} ({change(one[mode][1] - one[mode][0])})" if mode in one else "–"

    rows = [
        [
            name,
            figure(one["auto"]),
            figure(one["bare"]) if "bare" in one else "–",
            cell(one, "few"),
            cell(one, "labels"),
        ]
        for name, one in sorted(sets.items(), key=lambda item: JOBS.index(item[1]["job"]))
    ]
    return [
        "## Accuracy of the default",
        """Tables have pairwise F1 on their test entities, over pairs from two sources where only those are labelled.
        Names have the mean B-cubed F. "Bare" is a run that is not told which sources have no duplicates. In brackets is
        the change from no labels, on the same references. A table's training labels are 30% of its entities. A set of
        names has the labels of four folds of names, and is scored on the fifth alone. The 200 references are whole
        entities from those labels. A dash is a run that does not apply, or was not made.""",
        table(["Set", "No labels", "Bare", "200 references", "All training labels"], rows),
    ]


def confidence(bands: list[list[Any]]) -> list[str]:
    rows = [[job, band, f"{share:.0%}", "–" if right is None else figure(right)] for job, band, share, right in bands]
    return [
        "## Does the confidence hold?",
        """Without labels, as means over sets. A reference is right if more than half of its entity is its true entity
        or, alone, if it truly has no match. About .9 is from .85 to .95, and about .6 from .5 to .7. A set counts in
        the last column if it has 20 references in the band.""",
        table(["Job", "Confidence", "Share of references", "Right"], rows),
    ]


def peers(sets: Sets) -> list[str]:
    rows = []
    for name, one in sets.items():
        if tools := one.get("tools"):
            best = {tool: max((v for k, v in tools.items() if k.startswith(tool)), default=None) for tool in PEERS}
            cells = [
                "–" if top is None else figure(tools[tool]) + f" ({figure(top)})" * (figure(top) != figure(tools[tool]))
                for tool, top in best.items()
            ]
            rows.append([name, *cells, figure(one["auto"]), figure(one["combined"])])
    return [
        "## Beside other tools",
        """Pairwise F1 on the test entities of each table. Splink, dedupe and pyJedAI were configured for each set and
        tuned on its training labels. In brackets is a tool's stricter or looser setting, where that did better on the
        test entities. A dash is a set with no output from that tool. graphres runs with no labels, told only which
        sources have no duplicates, and then combines the other tools' clusters with those labels and no fields.""",
        table(["Set", *PEERS.values(), "graphres, no labels", "graphres, combining"], rows),
    ]
