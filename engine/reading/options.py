"""What a user can tell the reader, and the limits of what it takes."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from engine.core.errors import InputError

MAX_FILE_BYTES = 1024**3
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_EXPANSION, _ALWAYS_UNPACKED_BYTES = 200, 200 * 1024**2
MAX_COLUMNS = 2_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_CELLS = 500_000_000

# Those that the page offers. Any name that Python knows will do.
ENCODINGS = (
    "utf-8 windows-1252 windows-1250 windows-1251 utf-16 windows-1253 windows-1254 windows-1255 "
    "windows-1256 windows-1257 cp874 cp932 gb18030 big5 cp949 mac-roman cp850 cp037"
).split()
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
DECIMALS = {"point": "1,234.50", "comma": "1.234,50"}
DATE_ORDERS = {"day-first": "31/12/24", "month-first": "12/31/24", "year-first": "24/12/31"}


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    IDENTIFIER = "identifier"


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is worked out from the file."""

    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    header_line: int | None = None  # counted from 1; 0 says that there is no header
    decimal: str | None = None  # for the columns whose own values do not settle it
    date_order: str | None = None  # likewise
    kinds: tuple[tuple[str, Kind], ...] = ()  # (column, kind)
    missing: tuple[tuple[str, float], ...] = ()  # (column, a number that stands for "unknown")

    @classmethod
    def given(cls, kinds: Any = (), missing: Any = (), **others: Any) -> ReadOptions:
        """With `kinds` and `missing` as mappings or pairs, and kinds as plain words."""
        if wrong := [kind for kind in dict(kinds).values() if kind not in list(Kind)]:
            raise InputError(f'"{wrong[0]}" is not a kind: choose from {", ".join(Kind)}.')
        pairs = tuple((name, Kind(kind)) for name, kind in dict(kinds).items())
        return cls(kinds=pairs, missing=tuple(dict(missing).items()), **others)

    def __post_init__(self) -> None:
        known = {"delimiter": DELIMITERS, "decimal": DECIMALS, "date_order": DATE_ORDERS}
        for option, choices in known.items():
            if (value := getattr(self, option)) is not None and value not in choices:
                raise InputError(f'"{value}" is not a {option}: choose from {", ".join(choices)}.')
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(
                f'"{self.encoding}" is not an encoding: name one such as windows-1252.'
            ) from error


def check_unpacked(size: int, file_size: int) -> None:
    """A small file can stand for one value repeated until it fills the memory."""
    limit = min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * file_size))
    if size > limit:
        raise InputError(
            f"The file unpacks to over {limit // 1024**2:,} MB, the limit for one of its size: "
            "shorten any long text that it repeats, or split it into parts."
        )


def check_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The file has {n_columns:,} columns, above the limit of {MAX_COLUMNS:,}: "
            "keep only those you need."
        )
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(f"The file has over {MAX_CELLS:,} cells, the limit: split it into parts.")


def cell_too_long(line: int) -> InputError:
    return InputError(
        f"A cell on line {line:,} has over {MAX_CELL_CHARACTERS:,} characters, the limit: "
        "shorten it, or look there for a quote that is never closed."
    )
