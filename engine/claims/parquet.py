"""Parquet files. Their cells become text, so that kinds are decided as for any other file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from engine.claims.grid import Grid
from engine.claims.options import MAX_UNPACKED_BYTES, check_size
from engine.errors import InputError
from engine.threads import run_all


def read_parquet(content: bytes) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        batches, size = [], 0
        # Repeated values are stored once, so only reading shows the real size.
        for batch in file.iter_batches(16_384):
            batches.append(batch)
            if (size := size + batch.nbytes) > MAX_UNPACKED_BYTES:
                raise InputError("The file unpacks to over 2 GB, the limit: split it into parts.")
        table = pa.Table.from_batches(batches, file.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise InputError("The Parquet file is damaged or cut short: export it again.") from error
    # pandas and Dask store an unnamed index under these names.
    indexes = ("__index_level_", "__null_dask_index__")
    table = table.drop_columns([n for n in table.column_names if n.startswith(indexes)])
    numeric = (pa.types.is_floating, pa.types.is_decimal)
    return Grid(
        run_all(_as_text, table.columns),
        np.arange(1, len(table) + 1),
        np.full(len(table), table.num_columns),
        names=table.column_names,
        machine_numbers=frozenset(
            position
            for position, column in enumerate(table.columns)
            if any(is_kind(column.type) for is_kind in numeric)
        ),
    )


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        texts = column.cast(pa.string())
    except pa.ArrowException:  # lists, structs and raw bytes
        texts = pa.chunked_array(
            [[None if v is None else str(v) for v in column.to_pylist()]], pa.string()
        )
    if pa.types.is_timestamp(column.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00(\.0+)?$|\.0+\b)", "")
    return texts.fill_null("")
