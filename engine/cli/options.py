"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[Path, Option(help="The file to write: .csv, .xlsx or .parquet.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 100, help="The same seed gives the same result.")]
Clusters = Annotated[int | None, Option(min=2, max=100, help="The number of clusters, k.")]
Beta = Annotated[float | None, Option(help="The weight of the leading features.")]
Partition = Annotated[int | None, Option(help="How many features lead.")]
Include = Annotated[list[str] | None, Option(help="A column to use although it is left out.")]
Exclude = Annotated[list[str] | None, Option(help="A column to leave out.")]
