"""What a run on a whole dataset leaves for later runs on parts of it, and its form as plain data."""

from dataclasses import asdict, dataclass

import numpy as np

from graphres.core.arrays import Plain
from graphres.core.errors import InputError
from graphres.tables.context import Overview
from graphres.tables.features import LEVELS
from graphres.tables.frequencies import TRIGRAMS, Frequencies
from graphres.tables.layout import Layout
from graphres.tables.overlap import POINTS
from graphres.tables.pair_classifier import LevelCounts
from graphres.tables.records import number_count
from graphres.tables.survey import Survey
from graphres.tables.table import Dataset


@dataclass(frozen=True)
class Statistics:
    dataset: Dataset
    survey: Survey
    overview: Overview
    #: The names of the overview's sources.
    sources: list[str]

    def plain(self) -> Plain:
        dataset, survey = self.dataset, self.survey
        return {
            "size": dataset.size,
            "pool": dataset.pool,
            "frequencies": dataset.frequencies._asdict(),
            "counts": asdict(survey.counts),
            "dependence": survey.dependence,
            "habits": survey.habits,
            "overview": asdict(self.overview),
            "sources": self.sources,
        }

    @classmethod
    def restored(cls, plain: Plain, layout: Layout) -> "Statistics":
        """Checked, since a state file is input too, and the kernels check no bounds."""
        try:
            types = dict(zip(Frequencies._fields, (np.uint8, np.float32, np.float32, np.float64), strict=True))
            frequencies = Frequencies(
                *(np.require(plain["frequencies"][name], kind, ["C", "W"]) for name, kind in types.items())
            )
            counts = LevelCounts(**{name: np.asarray(part, float) for name, part in plain["counts"].items()})
            survey = Survey(
                counts, np.require(plain["dependence"], np.float32, ["C", "W"]), np.asarray(plain["habits"], np.uint8)
            )
            overview = Overview(**{name: np.asarray(part) for name, part in plain["overview"].items()})
            sources = list(plain["sources"])
            attributes, numbers = len(layout.attributes), sum(map(number_count, layout.attributes))
            if (
                (len(frequencies.surprisals), len(frequencies.trigrams), len(frequencies.quantiles))
                == (256, TRIGRAMS, numbers)
                and (overview.clean.shape, overview.curves.shape) == ((len(sources),), (len(sources), 2, POINTS, 3))
                and min(len(frequencies.terms), len(survey.habits)) > 0
                and (survey.dependence.shape, survey.habits.shape[1:]) == ((attributes, attributes), (3,))
                and counts.sure.shape == counts.random.shape == counts.matched.shape == (len(layout.fields), LEVELS)
            ):
                dataset = Dataset(frequencies, int(plain["size"]), float(plain["pool"]))
                return cls(dataset, survey, overview, sources)
        except (KeyError, TypeError, ValueError):
            pass
        raise InputError("The dataset's stored frequencies do not fit its model. Resolve it again.")
