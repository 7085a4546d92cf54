"""The SSA-FCM paper's triage: distance sorts claims into bands, a classifier takes the middle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.clustering.swarm_fcm import SSAFCM
from engine.core.arrays import Array
from engine.core.threads import spans
from engine.features.encodings import PlainEncoder
from engine.kernels.counting import count_table
from engine.stats.rates import rates_of_counts
from engine.studies.classifiers.experiment import Experiment
from engine.studies.classifiers.fence import Fences
from engine.studies.classifiers.pipelines import PipelineResult
from engine.studies.classifiers.results import THRESHOLD

BANDS = ("genuine", "suspicious", "fraudulent")
_SUSPICIOUS = BANDS.index("suspicious")
_ROWS_PER_STEP = 20_000


@dataclass(frozen=True, eq=False)
class Triage:
    experiment: Experiment
    encoder: PlainEncoder
    fences: Fences  # around the genuine fitting claims
    test_distances: Array

    @classmethod
    def fit(cls, experiment: Experiment) -> Triage:
        fitting = experiment.fitting
        encoder = PlainEncoder("min-max").fit(fitting.table)
        genuine = encoder.transform(fitting.table[fitting.classes == 0])
        fences = Fences.fit(genuine, SSAFCM, experiment.seed)
        test = encoder.transform(experiment.scored.table.iloc[experiment.test])
        return cls(experiment, encoder, fences, fences.distances(test))

    def _sort(self, distances: Array, scores: Array, multiplier: float) -> tuple[Array, Array]:
        """Each claim's band, and whether it ends up called fraud."""
        lower, upper = self.fences.limits(multiplier)
        bands = (distances >= lower).astype(np.int64) + (distances > upper)
        return bands, np.where(bands == _SUSPICIOUS, scores > THRESHOLD, bands > _SUSPICIOUS)

    def flow(self, run: PipelineResult, multiplier: float) -> Flow:
        test = self.experiment.test
        bands, calls = self._sort(self.test_distances, run.scores[test], multiplier)
        counts = count_table(bands * 2 + calls, self.experiment.scored.classes[test], 6, 2)
        return Flow(counts.reshape(len(BANDS), 2, 2), self.fences.limits(multiplier))

    def of_every_claim(self, run: PipelineResult, multiplier: float) -> dict[str, Array]:
        """The columns that an export adds."""
        table = self.experiment.claims.table
        distances = np.concatenate(
            [
                self.fences.distances(self.encoder.transform(table.iloc[first:stop]))
                for first, stop in spans(len(table), _ROWS_PER_STEP)
            ]
        )
        scores = self.experiment.score_every_claim(run)
        bands, calls = self._sort(distances, scores, multiplier)
        return {
            "distance": distances.round(6),
            "band": np.array(BANDS)[bands],
            "classifier_score": scores.round(6),
            "called_fraud": calls,
        }


@dataclass(frozen=True, eq=False)
class Flow:
    counts: Array  # (bands, called fraud, is fraud) of the test claims
    limits: tuple[float, float]

    @property
    def table(self) -> pd.DataFrame:
        """The bands, and under the middle one what the classifier made of it."""
        genuine, suspicious, fraudulent = self.counts
        rows = {
            "Genuine band": genuine.sum(axis=0),
            "Suspicious band": suspicious.sum(axis=0),
            "Suspicious, then cleared": suspicious[0],
            "Suspicious, then called fraud": suspicious[1],
            "Fraudulent band": fraudulent.sum(axis=0),
            "All test claims": self.counts.sum(axis=(0, 1)),
        }
        table = rates_of_counts(np.array(list(rows.values())))
        return table.rename(columns={"investigated": "claims"}).set_axis(list(rows))

    @property
    def links(self) -> list[tuple[str, str, int]]:
        """(from, to, claims) of every way that some test claim takes."""
        links = []
        for band, calls in zip(map(str.capitalize, BANDS), self.counts.sum(axis=2), strict=True):
            ends = zip(("Cleared", "Called fraud"), calls, strict=True)
            links += [("Test claims", band, calls.sum()), *((band, *end) for end in ends)]
        return [(start, end, int(count)) for start, end, count in links if count]

    @property
    def sentence(self) -> str:
        table = self.table
        base = table.loc["All test claims", "fraud_rate"]

        def verdict(band: str, bar: float, side: int) -> str:
            """It earns its name with a rate credibly on `side` of `bar`."""
            row = table.loc[f"{band.capitalize()} band"]
            if not row["claims"]:
                return f"The {band} band is empty."
            margins = side * (row[["rate_low", "rate_high"]] - bar)
            words = "earns its name" if margins.min() > 0 else "may or may not earn its name"
            return (
                f"The {band} band {'does not earn its name' if margins.max() < 0 else words}: "
                f"{row['frauds']:,.0f} of {row['claims']:,.0f} in it were fraud "
                f"({row['fraud_rate']:.1%})."
            )

        genuine, fraudulent = verdict("genuine", base, -1), verdict("fraudulent", max(0.5, base), 1)
        is_any_empty = not table.loc[["Genuine band", "Fraudulent band"], "claims"].all()
        hint = " A lower multiplier widens those bands." if is_any_empty else ""
        return f"{genuine} {fraudulent}{hint} Overall, {base:.1%} were fraud."
