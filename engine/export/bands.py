"""Every claim with its triage band."""

from engine.analysis.analysis import Analysis
from engine.analysis.study import triage_of
from engine.export.claim_tables import export_claims, with_added
from engine.export.tables import Export
from engine.studies.classifiers.pipelines import PipelineResult


def export_bands(analysis: Analysis, run: PipelineResult, multiplier: float) -> Export:
    triage = triage_of(analysis)
    table = with_added(analysis.claims, triage.of_every_claim(run, multiplier))
    summary = triage.flow(run, multiplier).table.reset_index(names="band")
    return export_claims(analysis.claims, table, {"Test claims by band": summary})
