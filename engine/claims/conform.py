"""Reading new claims the way an earlier file was read, so that a cell means what it meant there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.claims.claims import Claims
from engine.claims.column import Column
from engine.claims.dates import dates_from_numbers, plain_dates, split_dates
from engine.claims.kinds import Cells, read_column
from engine.claims.numbers import parse_numbers, plain_numbers
from engine.claims.options import DATE_ORDERS, DECIMALS, Kind
from engine.errors import AmbiguousFileError, InputError
from engine.kernels.tiles import Array
from engine.threads import run_all

# Cells that contradict the earlier notation are typing errors while they are this rare.
_TYPO_SHARE = 0.02
# So many cells in another notation, and next to none in the earlier one, prove it.
_PROOF = 10
_FEWEST_WRONG_CELLS = 5


@dataclass(frozen=True)
class ColumnFormat:
    name: str
    kind: Kind
    notation: str | None = None  # the decimal mark or date order, if the file showed one
    missing: tuple[float, ...] = ()  # numbers that stand for "unknown"

    @classmethod
    def of(cls, claims: Claims, name: str, kind: Kind | None = None) -> "ColumnFormat":
        missing = tuple(n for given, n in claims.options.missing if claims[given].name == name)
        return cls(name, kind or claims[name].kind, claims.notations.get(name), missing)


def conform(
    cells: Claims, needed: Sequence[ColumnFormat], optional: Sequence[ColumnFormat] = ()
) -> Claims:
    """`cells` with these columns read. Any other, or an optional one in doubt, stays as written."""
    if absent := [f'"{form.name}"' for form in needed if form.name not in cells]:
        raise InputError(
            f"The file lacks the column{'s' * (len(absent) > 1)} {', '.join(absent)}, which the "
            f"model needs: add {'them' if absent[1:] else 'it'}, or fit a model without."
        )
    read = {}
    for column in _read_all(cells, needed):
        if isinstance(column, AmbiguousFileError):
            raise column
        if len(column.unreadable) > max(len(cells) - column.missing, _FEWEST_WRONG_CELLS - 1):
            example = column.written[column.unreadable[0]].as_py()[:40]
            raise InputError(
                f'Column "{column.name}" has values such as "{example}" where the model learned '
                f"from {column.kind}s: check that it is the same column."
            )
        read[column.name] = column
    if present := [form for form in optional if form.name in cells]:
        others = _read_all(cells, [*needed, *present])
        read = {column.name: column for column in others if isinstance(column, Column)} | read
    return replace(cells, columns=cells.columns | read)


def _read_all(claims: Claims, forms: Sequence[ColumnFormat]) -> list[Column | AmbiguousFileError]:
    """Columns of a kind share their evidence: a file that is written one way is so throughout."""
    found = run_all(lambda form: _read(claims, form, is_trusted=True), forms)
    if any(isinstance(each, _Readings) and each.against for each in found):
        found = run_all(lambda form: _read(claims, form, is_trusted=False), forms)
    pools: dict[Kind, list[_Readings]] = {}
    for each in found:
        if isinstance(each, _Readings):
            pools.setdefault(each.form.kind, []).append(each)
    return [
        each.settle(pools[each.form.kind]) if isinstance(each, _Readings) else each
        for each in found
    ]


def _read(claims: Claims, form: ColumnFormat, is_trusted: bool) -> "Column | _Readings":
    name, written = claims[form.name].name, claims[form.name].written
    if form.kind == Kind.DATE and (dates := plain_dates(written)) is not None:
        return Column(name, Kind.DATE, written, pd.Series(dates, copy=False))
    if form.kind == Kind.DATE:
        cells, given = Cells(name, written), claims.options.date_order
        return _Readings(cells, form, _dates(cells, "year-first" in (form.notation, given)), given)
    if form.kind != Kind.NUMBER:
        return read_column(name, written, form.kind).columns[""]
    given = "point" if name in claims.machine_numbers else claims.options.decimal
    is_point = (given or (is_trusted and form.notation)) == "point"
    if is_point and (values := plain_numbers(written)) is not None:
        return Column(name, Kind.NUMBER, written, pd.Series(values, copy=False)).without(
            form.missing
        )
    cells = Cells(name, written)
    return _Readings(
        cells, form, {mark: parse_numbers(cells.texts, mark) for mark in DECIMALS}, given
    )


def _dates(cells: Cells, may_be_year_first: bool) -> dict[str, Array]:
    parts = split_dates(cells.texts)
    is_number = (parts.numbers < 0).all(axis=0) & cells.known
    packed = np.full(len(cells.texts), np.datetime64("NaT", "s"))
    if is_number.any():
        packed = dates_from_numbers(parse_numbers(cells.texts, "point"))
    orders = list(DATE_ORDERS)[: 2 + may_be_year_first]
    return {order: np.where(is_number, packed, parts.read(order, cells.name)) for order in orders}


class _Readings:
    """A column's texts in each notation. One that only a single notation can read votes for it."""

    def __init__(
        self, cells: Cells, form: ColumnFormat, values: dict[str, Array], given: str | None
    ) -> None:
        self.form, self._cells, self._values, self._given = form, cells, values, given
        table = np.array(list(values.values()))
        is_read = ~pd.isna(table)
        self._first = table[is_read.argmax(axis=0), np.arange(table.shape[1])]
        self._differs = (is_read & (table != self._first)).any(axis=0)
        votes = (is_read & (is_read.sum(axis=0) == 1)) @ cells.counts
        self.votes = Counter(dict(zip(values, votes.tolist(), strict=True)))
        self.support = self.votes[form.notation] if form.notation else 0
        self.against = self.votes.total() - self.support if form.notation and not given else 0

    def settle(self, pool: list["_Readings"]) -> Column | AmbiguousFileError:
        choice = self._given or self._choose(pool)
        if choice is None and self._differs.any():
            return self._doubt()
        chosen = self._values.get(str(choice), self._first)
        values = np.where(pd.isna(chosen), self._first, chosen)
        return self._cells.column(self.form.kind, values).without(self.form.missing)

    def _choose(self, pool: list["_Readings"]) -> str | None:
        """The earlier notation while nothing speaks against it, else one that the file proves."""
        notation = self.form.notation
        against, support = sum(each.against for each in pool), sum(each.support for each in pool)
        is_upheld = against <= _TYPO_SHARE * support and self.against <= _TYPO_SHARE * self.support
        if notation and is_upheld:
            return notation
        pooled = sum((each.votes for each in pool), Counter[str]())
        for votes in (self.votes, pooled):
            for choice, count in votes.most_common(1):
                is_enough = count >= (_PROOF if notation else 1)
                if is_enough and votes.total() - count <= _TYPO_SHARE * count:
                    return choice if choice in self._values else None
        return None

    def _doubt(self) -> AmbiguousFileError:
        is_date, notation = self.form.kind == Kind.DATE, self.form.notation
        option, examples = ("date_order", DATE_ORDERS) if is_date else ("decimal", DECIMALS)
        example = self._cells.texts[self._differs.argmax()].as_py().strip()
        name = self._cells.name
        cause = f'Column "{name}" has values such as "{example}" that can be read in two ways'
        if notation:
            cause += f", and the file has some that are not written {notation}, as the model's were"
        return AmbiguousFileError(cause, option, {name: examples[name] for name in self._values})
