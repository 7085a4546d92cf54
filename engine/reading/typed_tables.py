"""Parquet, SAS, SPSS and Stata. Their cells become text, to be read as any other file's are."""

import io
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
lazy import pyreadstat

from engine.core.errors import InputError
from engine.core.threads import run_all
from engine.reading.grid import BYTES_PER_CELL, Grid
from engine.reading.options import check_size, check_unpacked

# By pyreadstat's name for each: how a file begins.
STATISTICAL_FORMATS = {
    "sas7bdat": re.compile(rb"\0{12}\xc2\xea\x81\x60"),
    "xport": re.compile(rb"HEADER RECORD\*{7}LIB"),
    "sav": re.compile(rb"\$FL[23]"),
    "dta": re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
}
_ROWS_PER_BATCH = 16_384


def read_parquet(content: bytes) -> Grid:
    try:
        metadata = pyarrow.parquet.read_metadata(pa.BufferReader(content))
        check_size(metadata.num_rows, metadata.num_columns)
        check_unpacked(
            size := BYTES_PER_CELL * metadata.num_rows * metadata.num_columns, len(content)
        )
        file = pyarrow.parquet.ParquetFile(
            pa.BufferReader(content),
            # So that a repeated value can be measured before it is copied to every row.
            read_dictionary=[column.path for column in metadata.schema],
            # Spark's year 9999 is past the end of nanoseconds.
            coerce_int96_timestamp_unit="us",
        )
        batches = []
        for batch in file.iter_batches(_ROWS_PER_BATCH):
            check_unpacked(size := size + sum(map(_text_bytes, batch.columns)), len(content))
            batches.append(batch)
        table = pa.Table.from_batches(batches, file.schema_arrow)
    except (pa.ArrowException, OSError) as error:
        raise InputError("The Parquet file is damaged or cut short: export it again.") from error
    # pandas and Dask store an unnamed index under these names.
    indexes = ("__index_level_", "__null_dask_index__")
    kept = [place for place, name in enumerate(table.column_names) if not name.startswith(indexes)]
    return _as_grid(table.select(kept))


def _text_bytes(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        lengths = pc.binary_length(values.dictionary.cast(pa.large_string(), safe=False))
        return int(pc.sum(lengths.take(values.indices)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return sum(map(_text_bytes, values.flatten()))
    return _text_bytes(values.values) if pa.types.is_nested(values.type) else 0


def read_statistical(content: bytes, file_format: str, encoding: str | None) -> Grid:
    """With each coded value's label in its place."""
    read = getattr(pyreadstat, f"read_{file_format}")
    try:
        _, about = read(io.BytesIO(content), encoding=encoding, metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)
        check_unpacked(
            BYTES_PER_CELL * (about.number_rows or 0) * about.number_columns, len(content)
        )
        table, about = read(io.BytesIO(content), encoding=encoding)
    except (
        pyreadstat.ReadstatError,
        pyreadstat.PyreadstatError,
        UnicodeError,
        OverflowError,
    ) as error:
        raise InputError(
            "The SAS, SPSS or Stata file is damaged, cut short or in another encoding: export it "
            "again, or name its encoding (--encoding)."
        ) from error
    typed = pa.Table.from_pandas(table, preserve_index=False)
    grid = _as_grid(typed)
    for name, labels in about.variable_value_labels.items():
        place, labelled = typed.column_names.index(name), table[name].map(labels)
        texts = pa.array(labelled.astype(object), pa.string(), from_pandas=True)
        grid.columns[place] = pc.coalesce(texts, grid.columns[place])
    return grid


def _as_grid(table: pa.Table) -> Grid:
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
    if pa.types.is_floating(column.type):
        return _floats_as_text(column.cast(pa.float32()) if column.type == pa.float16() else column)
    try:
        texts = column.cast(pa.string())
    except pa.ArrowException:  # lists, structs and raw bytes
        texts = pa.chunked_array(
            [[None if v is None else str(v) for v in column.to_pylist()]], pa.string()
        )
    if pa.types.is_timestamp(column.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00(\.0+)?$|\.0+\b)", "")
    if pa.types.is_decimal(column.type) and pc.all(pc.equal(pc.trunc(column), column)).as_py():
        texts = pc.replace_substring_regex(texts, r"\.0+$|E-\d+$", "")
    return texts.fill_null("")


def _floats_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """One blank turns a column of ids into floats, whose long values print as 2.024e+10."""
    texts = column.cast(pa.string())
    is_long = pc.and_(pc.greater_equal(pc.abs(column), 1e6), pc.less(pc.abs(column), 2.0**63))
    if pc.any(is_long).as_py():
        is_whole = pc.and_(is_long, pc.equal(pc.trunc(column), column))
        whole = pc.if_else(is_whole, column, None).cast(pa.int64(), safe=False)
        texts = pc.coalesce(whole.cast(pa.string()), texts)
    if pc.any(is_nan := pc.is_nan(column)).as_py():
        texts = pc.if_else(is_nan, None, texts)
    return texts.fill_null("")
