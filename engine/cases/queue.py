"""The claims that wait for an investigation, scored, and the top of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.cases.decisions import ClaimKeys, Decision, Status
from engine.cases.fitting import Fit
from engine.claims.exclusions import group_columns
from engine.core.arrays import Array
from engine.core.progress import Step, part_of
from engine.reading.cells import folded, is_missing
from engine.reading.claims import Claims
from engine.reading.options import Kind
from engine.scoring.backtest import known_amounts
from engine.scoring.drift import Drift
from engine.scoring.model import Model, Scored
from engine.scoring.workload import ReviewSettings
from engine.stats.intervals import exact_interval

_AGE_BANDS = {"Under 25": 25, "25 to 34": 35, "35 to 49": 50, "50 to 64": 65, "65 and over": np.inf}
_MAX_GROUPS = 12


@dataclass(frozen=True, eq=False)
class ScoredFile:
    """A file's scored claims. Those whose label the model saw are not waiting."""

    model: Model
    keys: ClaimKeys
    table: pd.DataFrame
    scored: Scored
    waiting: Array  # rows
    n_learned: int  # claims that would be waiting, had the model not seen their outcome

    @property
    def claims(self) -> Claims:
        return self.keys.claims

    @cached_property
    def amounts(self) -> Array | None:
        name = self.model.roles.amount
        if name is None or name not in self.claims or self.claims[name].kind != Kind.NUMBER:
            return None
        return known_amounts(self.claims[name].values)

    @cached_property
    def drift(self) -> Drift:
        return Drift.of(self.model, self.table.take(self.waiting))

    def decide(self, row: int, status: Status, note: str) -> Decision:
        forms = [*self.model.schema.needed, *self.model.schema.optional]
        read = [
            f.name for f in forms if f.name in self.claims and self.claims[f.name].kind == f.kind
        ]
        return self.keys.decide(row, status, note, str(self.model.roles.label), read)


def score_batch(
    analysis: Analysis, fit: Fit, decisions: Sequence[Decision]
) -> Iterator[Step[ScoredFile]]:
    """The analysis's new claims, or else those of its own that were never investigated."""
    model, new = fit.model_under(analysis.review), analysis.new_claims
    is_own = new is None or (new.sha256, new.sheets) == (
        analysis.claims.sha256,
        analysis.claims.sheets,
    )
    claims = analysis.claims if new is None or is_own else model.schema.read(new, every_column=True)
    keys, table = ClaimKeys(claims, model.roles.claim_id), model.schema.table(claims)
    is_open = analysis.is_fraud < 0 if is_own else np.ones(len(claims), bool)
    is_learned = np.zeros(len(claims), bool) if is_own else _are_past_claims(analysis, keys, table)
    labels = set(fit.learned)
    is_learned[list(keys.histories([made for made in decisions if made.key in labels]))] = True
    scored = yield from part_of(model.score(table), 0, 1)
    waiting, n_learned = np.flatnonzero(is_open & ~is_learned), int((is_open & is_learned).sum())
    yield Step(1.0, ScoredFile(model, keys, table, scored, waiting, n_learned))


def _are_past_claims(analysis: Analysis, keys: ClaimKeys, table: pd.DataFrame) -> Array:
    """Which new claims are investigated ones over again, as in an export of the year so far.

    An id alone would hide real claims wherever a file's numbering starts again.
    """
    claims, label = keys.claims, str(analysis.roles.label)
    past, is_labelled = ClaimKeys(analysis.claims, analysis.roles.claim_id), analysis.is_fraud >= 0
    is_known = np.zeros(len(claims), bool)
    old = analysis.dataset.table[list(table)]
    if not keys.ids.empty and not past.ids.empty:
        investigated = past.ids[is_labelled[past.ids.index]].drop_duplicates()
        matches = keys.ids.map(pd.Series(investigated.index, investigated)).dropna().astype(int)
        is_known[matches.index] = True
        is_lasting = len(matches) and not (keys.are_ids_reused or past.are_ids_reused)
        if is_lasting and _are_alike(table.take(matches.index), old, matches.to_numpy()):
            return is_known
    elif label in claims:
        is_known = ~is_missing(folded(claims[label].written))
    if not is_known.any():
        return is_known
    return np.array(is_known & _hashes(table).isin(_hashes(old[is_labelled])))


def _hashes(values: pd.DataFrame | pd.Series) -> pd.Series:
    return pd.util.hash_pandas_object(values, index=False)


def _are_alike(new: pd.DataFrame, old: pd.DataFrame, pairs: Array) -> bool:
    """Whether claims differ from their pairs, if at all, half as much as from any others."""
    others = np.random.default_rng(0).integers(len(old), size=len(pairs))
    paired = by_chance = 0
    for name, values in new.items():
        hashes = _hashes(values).to_numpy()
        paired += (hashes != _hashes(old[name].take(pairs)).to_numpy()).sum()
        by_chance += (hashes != _hashes(old[name].take(others)).to_numpy()).sum()
    return bool(2 * paired <= by_chance)


@dataclass(frozen=True, eq=False)
class Queue:
    batch: ScoredFile
    settings: ReviewSettings

    @cached_property
    def rows(self) -> Array:
        """In the order to investigate them, cut at capacity."""
        waiting, amounts = self.batch.waiting, self.batch.amounts
        risks = self.batch.scored.scores.values[waiting]
        order = self.settings.order(risks, None if amounts is None else amounts[waiting])
        return np.asarray(waiting[order[: self.settings.investigations(len(waiting))]])

    @property
    def expected_frauds(self) -> float:
        return float(self.batch.scored.scores.values[self.rows].sum())

    def listing(
        self, histories: dict[int, list[Decision]], places: slice = slice(None)
    ) -> pd.DataFrame:
        """Indexed by row of the file."""
        batch, rows = self.batch, self.rows[places]
        made = [histories.get(row, []) for row in rows.tolist()]
        risks = batch.scored.scores.values[rows]
        columns = {
            "claim": [batch.keys.title(row) for row in rows.tolist()],
            "decision": [str(history[-1].status) if history else "" for history in made],
            "risk": risks,
        }
        if batch.amounts is not None:
            losses = (risks * batch.amounts[rows]).round(2)
            columns |= {"amount": batch.amounts[rows], "expected_loss": losses}
        columns |= {
            "cluster": batch.scored.clusters[rows] + 1,
            "reasons": batch.scored.scores.reasons(rows).array,
            "note": ["; ".join(each.note for each in history if each.note) for history in made],
        }
        return pd.DataFrame(columns, rows)

    def rates_by_group(self) -> pd.DataFrame:
        """The share of the waiting claims that are queued, by sex and by age band."""
        claims, waiting, tables = self.batch.claims, self.batch.waiting, []
        is_queued = pd.Series(np.isin(waiting, self.rows))
        for attribute, name in group_columns(claims).items():
            groups = claims[name].categories
            if attribute == "age" and claims[name].values.dtype == np.float64:
                edges = [1, *_AGE_BANDS.values()]
                groups = pd.cut(claims[name].values, edges, False, list(_AGE_BANDS)).array
            if len(groups.categories) <= _MAX_GROUPS:
                counts = is_queued.groupby(groups[waiting]).agg(claims="size", queued="sum")
                tables.append(counts.rename(index=lambda group, n=name: f"{n}: {group}"))
        if not tables:
            return pd.DataFrame()
        table = pd.concat(tables)
        table["rate"] = table["queued"] / table["claims"]
        table["rate_low"], table["rate_high"] = exact_interval(table["queued"], table["claims"])
        return table.reset_index(names="group")
