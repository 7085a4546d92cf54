"""The commands that find suspicious groups, places and stories."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from engine.cli.claims_file import AnalysedFile, takes_file
from engine.cli.options import Beta, Clusters, Exclude, Include, Out, Partition
from engine.cli.terminal import follow, say, status, warn
from engine.core.wording import counted
lazy from engine.analysis.maps import area_counts, find_hotspots
lazy from engine.analysis.narratives import find_narratives
lazy from engine.core.files import whole_file
lazy from engine.export.narrative_tables import export_copies, export_topics
lazy from engine.export.results import Results
lazy from engine.export.tables import FORMATS, Export, check_destination, format_of
lazy from engine.geo.areas import MapSettings
lazy from engine.geo.hotspots import to_geojson


@takes_file
def flag(
    source: AnalysedFile,
    out: Out,
    every_claim: Annotated[bool, Option("--all", help="Write every claim, in file order.")] = False,
    clusters: Clusters = None,
    beta: Beta = None,
    partition: Partition = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Write the flagged claims, riskiest first. Without --label, the unusual ones."""

    check_destination(out, source.file)
    analysis = source.analysis().with_columns(include or [], exclude or [])
    analysis = analysis.with_clustering(n_clusters=clusters, beta=beta, partition=partition)

    results = Results(analysis, follow("Scoring claims", analysis.score_claims()))
    with status("Writing"), whole_file(out) as stream:
        rows = results.all_rows() if every_claim else results.riskiest_first()
        results.write(rows, stream, format_of(out))
    warn(analysis)
    totals = results.totals
    say(
        f"Flagged {totals.claims:,} of {counted(len(analysis.claims), 'claim')}, "
        f"{totals.on_their_own:,} of them outside the flagged clusters; wrote {len(rows):,} to "
        f"{out}."
    )
    if analysis.outcome is not None and (quality := results.quality) is not None:
        say(quality.sentence(analysis.outcome.noun).replace("**", ""))


@takes_file
def hotspots(
    source: AnalysedFile,
    out: Annotated[Path, Option(help="The file to write: .csv, .xlsx, .parquet or .geojson.")],
    areas: Annotated[str | None, Option(help="cells, states or countries.")] = None,
    resolution: Annotated[int | None, Option(min=1, max=9, help="Of the H3 cells.")] = None,
    radius: Annotated[float, Option(min=0, help="The largest hotspot's radius, in km.")] = 100,
) -> None:
    """Write a row per area, with its fraud rate tested against chance."""

    check_destination(out, source.file, formats=(*FORMATS, "geojson"))
    analysis = source.analysis().changed(map_settings=MapSettings(areas, resolution, radius))
    with status("Placing claims"):
        by_area = area_counts(analysis)
    found = follow("Scanning", find_hotspots(analysis))
    if out.suffix.lower() == ".geojson":
        with whole_file(out) as stream:
            stream.write(to_geojson(found.report))
    else:
        Export(found.report, "Areas").save(out)
    warn(analysis)
    say(by_area.coverage)
    say(found.sentence)


@takes_file
def narratives(
    source: AnalysedFile,
    text: Annotated[str, Option(help="The column that describes each claim.")],
    out: Out,
    clusters: Annotated[
        int | None, Option(min=2, max=1000, help="The number of topics; by default it is chosen.")
    ] = None,
    copies: Annotated[
        Path | None, Option(help="Also write the claims that share a story here.")
    ] = None,
) -> None:
    """Write every claim with the topic of its description."""

    check_destination(out, source.file)
    if copies is not None:
        check_destination(copies, source.file, out)
    analysis = source.analysis()
    roles = replace(analysis.roles, text=analysis.claims[text].name)
    found = follow("Clustering", find_narratives(replace(analysis, roles=roles, n_topics=clusters)))
    with status("Writing"):
        export_topics(found).save(out)
        if copies is not None:
            export_copies(found).save(copies)
    warn(analysis)
    say(found.sentence)
    for topic in found.table.itertuples():
        say(f"Topic {topic.topic} ({topic.claims:,} of {len(analysis.claims):,}): {topic.terms}")
