"""One HTML file for a manager or an auditor. It holds no script and fetches nothing."""

from datetime import date
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.maps import find_hotspots
from engine.cases.decisions import claim_title
from engine.cases.fitting import Fit
from engine.cases.queue import Queue, ScoredFile
from engine.core.errors import InputError
from engine.core.progress import finish
from engine.export.results import cluster_summary, settings_table
from engine.export.scored_claims import model_facts

_TOP_CLAIMS, _TOP_AREAS = 25, 10


def report_html(analysis: Analysis, fit: Fit, batch: ScoredFile) -> bytes:
    settings, backtest, model = analysis.review, fit.backtest, batch.model
    summary = cluster_summary(analysis)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {
        "count": lambda number: f"{number:,.0f}",
        "percent": lambda share: "" if pd.isna(share) else f"{share:.1%}",
        "points": _points,
    }
    template = environment.from_string(
        files(__package__).joinpath("report.html").read_text("utf-8")
    )
    return template.render(
        today=date.today().isoformat(),
        analysis=analysis,
        noun=model.origin.noun,
        headline=backtest.sentence(settings, model.origin.noun).replace("**", ""),
        fit=fit,
        choice=model.ensemble.selection.sentence(model.ranker),
        gains=backtest.gains(settings),
        at_capacity=backtest.at_capacity(settings),
        calibration=backtest.calibration(settings),
        rankers=backtest.by_ranker(settings),
        clusters=summary[summary["flagged"]],
        n_clusters=len(summary),
        settings=[*settings_table(analysis).to_numpy().tolist(), *model_facts(model)[2:4]],
        batch=batch,
        **_hotspots(analysis),
        **_top_claims(analysis, batch),
    ).encode()


def _points(x: Any, y: Any, most: float = 1.0) -> str:
    """Shares as the points of a line, on a square of 100 with its origin at the bottom."""
    pairs = 100 * np.column_stack([x, y]) / most
    return " ".join(f"{across:.1f},{100 - up:.1f}" for across, up in pairs)


def _hotspots(analysis: Analysis) -> dict[str, Any]:
    try:
        found = finish(find_hotspots(analysis))
    except InputError as error:
        return {"hotspot_sentence": f"The claims could not be mapped. {error}", "areas": []}
    areas = found.report[found.report["significant"]].head(_TOP_AREAS)
    sentence = f"{found.sentence} {found.by_area.coverage}"
    return {"hotspot_sentence": sentence, "areas": areas.to_dict("records")}


def _top_claims(analysis: Analysis, batch: ScoredFile) -> dict[str, Any]:
    """The queue's; with no claim waiting, the riskiest of the past ones."""
    if len(batch.waiting):
        queue = Queue(batch, analysis.review)
        listing = queue.listing(slice(_TOP_CLAIMS))
        return {"queue": queue, "top_claims": listing.to_dict("records")}
    scores = finish(analysis.score_claims())
    rows = np.argsort(-scores.values, kind="stable")[:_TOP_CLAIMS].tolist()
    top_claims = [
        {
            "claim": claim_title(analysis.facts, row),
            "risk": scores.values[row],
            "cluster": analysis.clusters[row] + 1,
            "reasons": "; ".join(scores.reasons_of(row)),
            "decision": str(analysis.claims[str(analysis.roles.label)].written[row]),
            "note": "",
        }
        for row in rows
    ]
    return {"queue": None, "top_claims": top_claims}
