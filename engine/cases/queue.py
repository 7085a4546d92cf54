"""The claims that wait for an investigation, scored, and the top of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.cases.decisions import Decision, Histories, Status, claim_title, decide, find_histories
from engine.cases.fitting import Fit
from engine.claims.exclusions import group_columns
from engine.claims.facts import ClaimFacts
from engine.core.arrays import Array
from engine.core.progress import Step, part_of
from engine.reading.claims import Claims
from engine.reading.options import Kind
from engine.scoring.backtest import known_amounts
from engine.scoring.drift import Drift
from engine.scoring.model import Model, Scored
from engine.scoring.workload import ReviewSettings
from engine.stats.rates import fraud_rates

_AGE_BANDS = {"Under 25": 25, "25 to 34": 35, "35 to 49": 50, "50 to 64": 65, "65 and over": np.inf}
_MAX_GROUPS = 12


@dataclass(frozen=True, eq=False)
class ScoredFile:
    """A file's scored claims. Those whose label the model saw are not waiting."""

    model: Model
    facts: ClaimFacts
    table: pd.DataFrame
    scored: Scored
    waiting: Array  # rows
    n_learned: int  # claims that would be waiting, had the model not seen their outcome
    histories: Histories
    last_decision: int  # the number of the last one in `histories`' book, or 0

    @property
    def claims(self) -> Claims:
        return self.facts.claims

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
        return decide(self.facts, row, status, note, read)

    def with_decisions(self, later: Sequence[Decision]) -> ScoredFile:
        """With those made since, which costs nothing for the ones before."""
        histories = self.histories.copy()
        for row, made in find_histories(self.facts, later).items():
            histories[row] = [*histories.get(row, []), *made]
        last = later[-1].number if later else self.last_decision
        return replace(self, histories=histories, last_decision=last)


def score_file(
    analysis: Analysis, fit: Fit, decisions: Sequence[Decision]
) -> Iterator[Step[ScoredFile]]:
    """The analysis's new claims, or else those of its own that were never investigated."""
    model, new = fit.model_under(analysis.review), analysis.new_claims
    is_own = new is None or (new.sha256, new.sheets) == (
        analysis.claims.sha256,
        analysis.claims.sheets,
    )
    claims = analysis.claims if new is None or is_own else model.schema.read(new, every_column=True)
    facts = analysis.facts if is_own else ClaimFacts(claims, model.roles)
    table, histories, learned = (
        model.schema.transform(claims),
        find_histories(facts, decisions),
        set(fit.learned),
    )
    is_open = analysis.facts.is_fraud < 0 if is_own else np.ones(len(claims), bool)
    is_learned = np.zeros(len(claims), bool)
    is_learned[[row for row, made in histories.items() if any(d.key in learned for d in made)]] = (
        True
    )
    if not is_own:
        # An export of the year so far has the investigated claims over again.
        rows, past_rows = facts.identities.same_claims(analysis.facts.identities).to_numpy(int).T
        is_learned[rows[analysis.facts.is_fraud[past_rows] >= 0]] = True
    scored = yield from part_of(model.score(table), 0, 1)
    waiting, n_learned = np.flatnonzero(is_open & ~is_learned), int((is_open & is_learned).sum())
    last = decisions[-1].number if decisions else 0
    yield Step(
        1.0,
        ScoredFile(
            model=model,
            facts=facts,
            table=table,
            scored=scored,
            waiting=waiting,
            n_learned=n_learned,
            histories=histories,
            last_decision=last,
        ),
    )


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

    def listing(self, places: slice = slice(None)) -> pd.DataFrame:
        """Indexed by row of the file."""
        batch, rows = self.batch, self.rows[places]
        made = [batch.histories.get(row, []) for row in rows.tolist()]
        risks = batch.scored.scores.values[rows]
        columns = {
            "claim": [claim_title(batch.facts, row) for row in rows.tolist()],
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
        is_queued = np.isin(waiting, self.rows).astype(np.int64)
        for attribute, name in group_columns(claims).items():
            groups = claims[name].categories
            if attribute == "age" and claims[name].values.dtype == np.float64:
                edges = [1, *_AGE_BANDS.values()]
                groups = pd.cut(claims[name].values, edges, False, list(_AGE_BANDS)).array
            if len(groups.categories) <= _MAX_GROUPS:
                rates = fraud_rates(groups.codes[waiting], len(groups.categories), is_queued)
                tables.append(rates.set_axis([f"{name}: {group}" for group in groups.categories]))
        if not tables:
            return pd.DataFrame()
        names = {"investigated": "claims", "frauds": "queued", "fraud_rate": "rate"}
        return (
            pd.concat(tables).rename(columns=names).query("claims > 0").reset_index(names="group")
        )
