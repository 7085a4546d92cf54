"""The features that a file offers: its columns, and what its dates and descriptions imply."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from engine.claims.exclusions import Exclusion
from engine.claims.roles import Roles
from engine.features.levels import is_categorical
from engine.features.pooling import pooled_categories
from engine.reading.claims import Claims
from engine.reading.layout import unique_names
from engine.reading.numbers import plain_numbers
from engine.reading.options import Kind
from engine.text.topics import TopicModel

_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_CALENDAR = {"weekday": pd.Index(_WEEKDAYS), "month": pd.Index(_MONTHS)}


@dataclass(frozen=True)
class Feature:
    """One feature, however many columns its encoding takes."""

    columns: tuple[str, ...]
    part: Literal["value", "weekday", "month", "hour", "year", "days", "topic"] = "value"
    topics: TopicModel | None = None  # of a "topic", once it is in use

    @property
    def title(self) -> str:
        if self.part == "days":
            return f"days from {self.columns[0]} to {self.columns[1]}"
        return self.columns[0] if self.part == "value" else f"{self.part} of {self.columns[0]}"

    def categories(self, claims: Claims, pools_rare_values: bool) -> pd.Index | None:
        """None for a number."""
        if self.topics is not None:
            return self.topics.titles
        if self.part != "value":
            return _CALENDAR.get(self.part)
        if not is_categorical(values := self.values(claims)):
            return None
        return pooled_categories(values.array) if pools_rare_values else values.cat.categories

    def values(self, claims: Claims, as_categories: bool = False) -> pd.Series:
        """Numbers (float64) or categories, missing where unknown."""
        column = claims[self.columns[0]]
        if self.topics is not None:
            return pd.Series(self.topics.categories(column.written))
        if self.part == "value":
            if as_categories:
                return pd.Series(column.categories)
            if column.kind in (Kind.NUMBER, Kind.CATEGORY):
                return column.values
            numbers = plain_numbers(column.written)
            return pd.Series(column.categories if numbers is None else numbers)
        dates = column.values.dt
        if self.part == "days":
            gap = claims[self.columns[1]].values.dt.normalize() - dates.normalize()
            return gap.dt.days.astype(np.float64)
        if self.part in ("hour", "year"):
            return (dates.hour if self.part == "hour" else dates.year).astype(np.float64)
        codes = (dates.month - 1 if self.part == "month" else dates.day_of_week).fillna(-1)
        return pd.Series(pd.Categorical.from_codes(codes.to_numpy(np.int8), _CALENDAR[self.part]))


def offered_features(claims: Claims, roles: Roles) -> dict[str, Feature]:
    """By name, in file order. Other dates are measured against the claim's date, if it has one."""
    features = []
    for name, column in claims.columns.items():
        if name == roles.label:
            continue
        if column.kind != Kind.DATE:
            features.append(Feature((name,)))
            if name == roles.text:
                features.append(Feature((name,), "topic"))
        elif name == roles.date:
            features += [Feature((name,), "weekday"), Feature((name,), "month")]
            if column.values.dt.hour.nunique() > 2:
                features.append(Feature((name,), "hour"))
        elif roles.date is None:
            features.append(Feature((name,), "year"))
        else:
            main = claims[roles.date].values
            comes_first = (column.values < main).sum() >= (column.values > main).sum()
            features.append(
                Feature((name, roles.date) if comes_first else (roles.date, name), "days")
            )
    return dict(zip(unique_names([feature.title for feature in features]), features, strict=True))


def excluded_features(
    features: dict[str, Feature], exclusions: dict[str, Exclusion]
) -> dict[str, str]:
    """The features that are left out by default, each with its column's reason."""
    reasons = {
        name: exclusions[column].reason
        for name, feature in features.items()
        for column in feature.columns
        # The days to a fixed date still vary.
        if column in exclusions
        and (feature.part != "days" or exclusions[column].cause != "constant")
    }
    for name, feature in features.items():
        exclusion = exclusions.get(feature.columns[0])
        if feature.part == "topic" and (exclusion is None or exclusion.cause != "leak"):
            reasons[name] = "Add it if the text is written before any investigation."
    return reasons
