"""Reading a label column: which claims were fraud, which genuine, which never investigated."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from engine.claims.hints import suggests
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.reading.answers import NO_WORDS, YES_WORDS
from engine.reading.cells import MISSING_VALUES, folded
from engine.reading.column import Column

UNINVESTIGATED = -1
MIN_PER_CLASS = 10
_MAX_CLASSES = 100

_FRAUD_NAMES = frozenset(
    "fraud,fraudulent,fraude,fraudulento,fraudulenta,frauduleux,frauduleuse,betrug,"
    "betrügerisch".split(",")
)
_GENUINE_NAMES = frozenset(
    "genuine,legit,legitimate,valid,not fraud,no fraud,non fraud,nonfraud,not fraudulent,"
    "non fraudulent,legítimo,legitimo,legítima,genuino,genuíno,légitime,legitime,authentique,"
    "legitim,echt,no fraude,sin fraude,non fraude,pas de fraude,non frauduleux,não fraude,"
    "sem fraude,kein betrug".split(",")
)
_FRAUD_WORDS, _GENUINE_WORDS = YES_WORDS | _FRAUD_NAMES, NO_WORDS | _GENUINE_NAMES
# Beside a name for fraud or for genuine. Any other word may turn the meaning round.
_DENIALS = frozenset("no not non without sin pas não nao sem kein nicht".split())
_AFFIRMATIONS = frozenset(
    "claim case is confirmed proven proved found detected identified suspected reported of "
    "evidence de confirmado confirmée confirmé avérée bestätigt".split()
)
_OPEN_WORDS = (MISSING_VALUES - {"none"}) | {"pending", "open", "not investigated", "tbd"}


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each claim's class, numbered from 0. With two classes, `positive` is 1 once it is known."""

    column: str
    classes: tuple[str, ...]
    codes: Array
    positive: int | None  # the class that matters; None until the user has said which
    strays: dict[str, int]  # values that count as uninvestigated, and their claims

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))

    @property
    def fraud_rate(self) -> float:
        """Among the investigated claims of a two-class label."""
        return float(self.counts[1] / self.counts.sum())

    @property
    def uninvestigated(self) -> int:
        return int((self.codes < 0).sum())

    @property
    def noun(self) -> str:
        """What to call a claim of the class that matters."""
        return "fraud" if len(self.classes) == 2 else self.against_the_rest().classes[1]

    @property
    def fraud_value(self) -> str | None:
        return None if self.positive is None else self.classes[self.positive]

    @property
    def sentence(self) -> str:
        """Which value was taken to mean fraud, or else how to say so."""
        if self.positive is not None:
            meaning = "fraud" if len(self.classes) == 2 else "the class that matters"
            return f'In "{self.column}", "{self.fraud_value}" is taken to be {meaning}.'
        if len(self.classes) == 2:
            return (
                f'Column "{self.column}" has the values {_quoted(self.classes)}, which do not say '
                "what is fraud: name the one that means fraud (--positive)."
            )
        return (
            f'Column "{self.column}" has {len(self.classes)} classes: say which one matters '
            f"(--positive), such as {_quoted(self.classes[:3])}."
        )

    def against_the_rest(self) -> Outcome:
        """Two classes: the one that matters, and all the others."""
        if self.positive is None:
            raise InputError(self.sentence)
        if len(self.classes) == 2:
            return self
        codes = np.where(self.codes < 0, UNINVESTIGATED, self.codes == self.positive)
        return Outcome(self.column, ("other", self.classes[self.positive]), codes, 1, self.strays)

    def require_enough(self) -> Outcome:
        """Fewer claims than this cannot be split into some to learn from and some to test on."""
        second = int(np.argsort(self.counts)[-2])
        if self.counts[second] < MIN_PER_CLASS:
            raise InputError(
                f'Column "{self.column}" has only {self.counts[second]} claims marked '
                f'"{self.classes[second]}", too few to learn from and test on (at least '
                f"{MIN_PER_CLASS}): add claims, or go on without a label."
            )
        return self


def read_outcome(column: Column, positive: str | None = None) -> Outcome:
    """Fraud is `positive`, or else what the words say. How rare a value is says nothing."""
    levels = column.categories
    if len(levels.categories) > max(10 * _MAX_CLASSES, len(levels) // 20):
        raise _too_many_values(column, len(levels.categories))
    spellings = [str(level) for level in levels.categories]
    counts = np.bincount(levels.codes[levels.codes >= 0], minlength=len(spellings))
    *meanings, given = _meanings([*spellings, positive or ""])
    sizes: dict[str, int] = {}
    titles: dict[str, str] = {}
    for level in np.argsort(-counts, kind="stable"):
        sizes[meanings[level]] = sizes.get(meanings[level], 0) + int(counts[level])
        titles.setdefault(meanings[level], spellings[level])
    sizes.pop("", None)
    chosen = None if positive is None else given
    if chosen is not None and chosen not in sizes:
        raise InputError(
            f'Column "{column.name}" has no value "{positive}": '
            f"choose from {_quoted(tuple(titles[meaning] for meaning in sizes)[:10])}."
        )
    classes = _classes(sizes, chosen)
    if len(classes) < 2:
        found = f"only the value {_quoted((titles[classes[0]],))}" if classes else "no values"
        raise InputError(
            f'Column "{column.name}" has {found}, and a blank means "not investigated": '
            "mark both fraud and genuine claims, or choose another label or none."
        )
    if len(classes) > _MAX_CLASSES:
        raise _too_many_values(column, len(classes))
    if len(classes) == 2:
        chosen = chosen or _called_fraud(column.name, {each: titles[each] for each in classes})
        classes.sort(key=lambda meaning: (meaning == chosen, -sizes[meaning]))
    codes = [classes.index(m) if m in classes else UNINVESTIGATED for m in meanings]
    return Outcome(
        column.name,
        tuple(titles[meaning] for meaning in classes),
        np.array([*codes, UNINVESTIGATED], np.int64)[levels.codes],
        None if chosen is None else classes.index(chosen),
        {s: int(n) for s, n, code in zip(spellings, counts, codes, strict=True) if code < 0},
    )


def _meanings(spellings: list[str]) -> list[str]:
    """Each value's class: "1" for any word for fraud, "0" for genuine, "" for not investigated."""

    def meaning(key: str) -> str:
        word = key.removesuffix(".0").rstrip(".").replace("_", " ")
        word = word[:1] + word[1:].replace("-", " ")
        if word in _FRAUD_WORDS or word in _GENUINE_WORDS:
            return "1" if word in _FRAUD_WORDS else "0"
        return "" if key in _OPEN_WORDS else word

    keys = folded(pa.array(spellings, pa.string())).to_pylist()
    meanings = [meaning(key) for key in keys]
    # F is "false" beside a word for true, and "fraud" beside N or G.
    if "1" not in meanings:
        meanings = ["0" if "f" in keys and found == "g" else found for found in meanings]
        return ["1" if key == "f" else found for key, found in zip(keys, meanings, strict=True)]
    return meanings


def _called_fraud(column: str, titles: dict[str, str]) -> str | None:
    """Of two classes, given with their spellings, the one that the words call fraud, if any."""
    stances = {meaning: _stance(title) for meaning, title in titles.items()}
    if len(set(stances.values())) == 2:
        return max(stances, key=stances.__getitem__)
    # Yes and no answer the column's name, and either alone may be a code for anything.
    return "1" if titles.keys() == {"0", "1"} and not suggests(column, "genuine") else None


def _stance(value: str) -> int:
    """1 if a value says fraud, as "Confirmed Fraud" does; -1 if it says genuine; else 0."""
    words = set(re.findall(r"[^\W\d_]+", value.casefold())) - _AFFIRMATIONS
    names = words - _DENIALS
    if not names:
        return 0
    stance = (names <= _FRAUD_NAMES) - (names <= _GENUINE_NAMES)
    return -stance if words & _DENIALS else stance


def _classes(sizes: dict[str, int], chosen: str | None) -> list[str]:
    """The real classes, without the stray values."""
    if {"0", "1"} <= sizes.keys():
        pair = ["0", "1"]
        sizes = {meaning: size for meaning, size in sizes.items() if meaning != "-1"}
    else:
        pair = sorted(sizes, key=lambda meaning: -sizes[meaning])[:2]
    others = [size for meaning, size in sizes.items() if meaning not in pair]
    if others and chosen in (None, *pair):
        are_few = sum(others) <= max(2, 0.05 * sum(sizes.values()))
        are_rare = max(others) <= max(1, 0.2 * min(sizes[meaning] for meaning in pair))
        # Words beside yes and no, such as "under review", are no outcome even when common.
        are_words = not any(meaning.isdecimal() for meaning in sizes.keys() - pair)
        if pair == ["0", "1"]:
            are_rare, are_few = (
                True,
                are_few or (are_words and sum(others) <= 0.3 * sum(sizes.values())),
            )
        if are_few and are_rare:
            return pair
    return sorted(sizes)


def _quoted(values: tuple[str, ...]) -> str:
    return ", ".join(f'"{value}"' for value in values)


def _too_many_values(column: Column, count: int) -> InputError:
    return InputError(
        f'Column "{column.name}" has {count:,} different values, too many for a label: '
        "choose the column that says which claims were fraud."
    )
