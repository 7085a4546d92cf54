"""From claims to features: fitted on one file, and applied alike to that and to any other."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.features.catalogue import Feature
from engine.features.pooling import pools
from engine.reading.answers import yes_or_no
from engine.reading.cells import Texts, folded, is_placeholder
from engine.reading.claims import Claims
from engine.reading.column import code_keys, spelling_keys
from engine.reading.conform import ColumnFormat, conform
from engine.reading.options import Kind, ReadOptions

# Yes, no, and the likes of "unknown".
_MAX_ANSWERS = 4


@dataclass(frozen=True, eq=False)
class Schema:
    features: dict[str, Feature]
    categories: dict[str, pd.Index]  # of the features that have them
    needed: list[ColumnFormat]
    optional: list[ColumnFormat]  # the file's other columns
    has_header: bool

    @classmethod
    def fit(
        cls, claims: Claims, features: Mapping[str, Feature], pools_rare_values: bool
    ) -> Schema:
        """Learns how columns are written and which categories there are. No label plays a part."""
        needed = {
            name: ColumnFormat.of(claims, name) for f in features.values() for name in f.columns
        }
        categories = {}
        for name, feature in features.items():
            if (names := feature.categories(claims, pools_rare_values)) is not None:
                categories[name] = names
        for name, feature in features.items():
            # An identifier that was made a feature counts as a number if all its cells were.
            if feature.part == "value" and name not in categories:
                column = feature.columns[0]
                needed[column] = ColumnFormat.of(claims, column, Kind.NUMBER)
        others = [name for name in claims.columns if name not in needed]
        return cls(
            dict(features),
            categories,
            list(needed.values()),
            [ColumnFormat.of(claims, name) for name in others],
            claims.has_header,
        )

    def options(self, given: ReadOptions) -> ReadOptions:
        """For finding another file's table."""
        is_open = given.header_line is None and not self.has_header
        return replace(given, header_line=0) if is_open else given

    def read(self, cells: Claims, every_column: bool = False) -> Claims:
        return conform(cells, self.needed, self.optional, every_column)

    def keeping(self, names: Collection[str]) -> Schema:
        """With only these features."""
        features = {name: feature for name, feature in self.features.items() if name in names}
        columns = {column for feature in features.values() for column in feature.columns}
        return replace(
            self,
            features=features,
            categories={name: each for name, each in self.categories.items() if name in names},
            needed=[form for form in self.needed if form.name in columns],
            optional=[*self.optional, *(form for form in self.needed if form.name not in columns)],
        )

    def transform(self, claims: Claims) -> pd.DataFrame:
        """A column per feature, for the claims that were fitted on or for what `read` gave.

        Known categories keep their codes, and new ones are pooled or else follow them. A feature
        sees all the claims at once, so it may depend on earlier ones.
        """
        values = {}
        for name, feature in self.features.items():
            known = self.categories.get(name)
            found = feature.values(claims, as_categories=known is not None)
            values[name] = found if known is None else _extended(found.array, known)
        return pd.DataFrame(values, copy=False)


def _extended(values: pd.Categorical, known: pd.Index) -> pd.Series:
    if values.categories.equals(known):
        return pd.Series(values)
    places = known.get_indexer(values.categories)
    # Among other codes, "O" and "T" are no answers.
    is_question = len(known) <= _MAX_ANSWERS and {0, 1} <= set(
        yes_or_no(pa.array(known, pa.string()))
    )
    for keys_of in [spelling_keys, code_keys] + ([_yes_or_no] if is_question else []):
        if (places < 0).any():
            ours, theirs = (
                pd.Index(keys_of(pa.array(names, pa.string())), dtype="str")
                for names in (known, values.categories)
            )
            found = pd.Series(range(len(ours)), ours)[~ours.duplicated(keep=False) & ours.notna()]
            places = np.where(places < 0, found.reindex(theirs).fillna(-1).to_numpy(int), places)
    is_blank = (places < 0) & is_placeholder(folded(pa.array(values.categories, pa.string())), True)
    for pool in pools(values.categories) if (places < 0).any() else ():
        places = np.where((places < 0) & ~is_blank, known.get_indexer(pool), places)
    is_new = (places < 0) & ~is_blank
    places[is_new] = len(known) + np.arange(is_new.sum())
    codes = np.append(places, -1)[values.codes]
    return pd.Series(pd.Categorical.from_codes(codes, known.append(values.categories[is_new])))


def _yes_or_no(texts: Texts) -> Texts:
    return pa.array(yes_or_no(texts), from_pandas=True).cast(pa.string())
