"""Every claim with its triage band."""

from engine.analysis import Analysis
from engine.detection.pipelines.workbench import Run
from engine.output.claim_tables import export_claims, with_added
from engine.output.tables import Export
from engine.study import triage_of


def export_bands(analysis: Analysis, run: Run, multiplier: float) -> Export:
    triage = triage_of(analysis)
    table = with_added(analysis.claims, triage.of_every_claim(run, multiplier))
    summary = triage.flow(run, multiplier).table.reset_index(names="band")
    return export_claims(analysis.claims, table, {"Test claims by band": summary})
