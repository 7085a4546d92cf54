"""Which column plays which part, and a first guess at it."""

from contextlib import suppress
from dataclasses import dataclass

from engine.claims.hints import suggests
from engine.claims.labels import read_outcome
from engine.claims.personal import personal_detail
from engine.claims.role_values import SHOWN_BY_VALUES, could_be_money
from engine.core.errors import InputError
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.distinct import FEW_VALUES
from engine.reading.options import Kind


@dataclass(frozen=True)
class Roles:
    """Column names, None where no column has the role. `positive` is a value of the label."""

    label: str | None = None
    positive: str | None = None
    claim_id: str | None = None
    date: str | None = None
    amount: str | None = None
    text: str | None = None
    latitude: str | None = None
    longitude: str | None = None
    zip: str | None = None
    city: str | None = None
    state: str | None = None
    country: str | None = None

    @property
    def where_and_when(self) -> tuple[str | None, ...]:
        return (
            self.latitude,
            self.longitude,
            self.zip,
            self.city,
            self.state,
            self.country,
            self.date,
        )

    def labelled(self, label: str | None, positive: str | None = None) -> Roles:
        """With another label, which then plays no other part."""
        others = {role: name for role, name in vars(self).items() if name != label}
        return Roles(**others | {"label": label, "positive": positive})


_CODES = (Kind.CATEGORY, Kind.IDENTIFIER, Kind.NUMBER)
_WORDS = (Kind.CATEGORY, Kind.IDENTIFIER, Kind.TEXT)
ROLE_KINDS: dict[str, tuple[Kind, ...]] = {
    "label": (Kind.CATEGORY, Kind.NUMBER),
    "claim_id": _CODES,
    "date": (Kind.DATE,),
    "amount": (Kind.NUMBER,),
    "text": _WORDS,
    "latitude": (Kind.NUMBER,),
    "longitude": (Kind.NUMBER,),
    "zip": _CODES,
    "city": _WORDS,
    "state": _WORDS,
    "country": _WORDS,
}


def candidates(claims: Claims, role: str) -> list[str]:
    """The columns whose kind suits a role."""
    return [name for name, column in claims.columns.items() if column.kind in ROLE_KINDS[role]]


def propose_roles(claims: Claims) -> Roles:
    def filled(role: str) -> list[str]:
        names = [name for name in candidates(claims, role) if claims[name].missing < len(claims)]
        return [n for n in names if role != "amount" or (n != label and could_be_money(claims[n]))]

    def named(role: str) -> list[str]:
        return [name for name in filled(role) if suggests(name, role)] or [
            name
            for name in filled(role)
            if role in SHOWN_BY_VALUES and SHOWN_BY_VALUES[role](claims[name])
        ]

    def best(names: list[str], *preferred: str) -> str | None:
        return max(
            names, key=lambda name: [suggests(name, hint) for hint in preferred], default=None
        )

    def of_kind(kind: Kind) -> list[str]:
        return [name for name, column in claims.columns.items() if column.kind == kind]

    label = propose_label(claims)
    identifiers = [name for name in of_kind(Kind.IDENTIFIER) if _could_number_claims(claims[name])]
    identifiers = [name for name in identifiers if suggests(name, "claim id")] or identifiers
    return Roles(
        label=label,
        claim_id=best(identifiers, "claim", "identifier"),
        date=best([n for n in of_kind(Kind.DATE) if not suggests(n, "birth")], "event", "claim"),
        amount=best(named("amount"), "claim", "total"),
        text=best([name for name in of_kind(Kind.TEXT) if _reads_as_prose(claims[name])], "text"),
        **{
            role: best(named(role), "event")
            for role in ("latitude", "longitude", "zip", "city", "state", "country")
        },
    )


def with_named_roles(roles: Roles, claims: Claims, named: list[tuple[str, str]]) -> Roles:
    """With the (role, column) pairs that a user gave; an empty name clears the role."""
    for role, given in named:
        if role not in ROLE_KINDS or role == "label":
            raise InputError(
                f'"{role}" is not a role: choose from {", ".join(list(ROLE_KINDS)[1:])}.'
            )
        name = claims[given].name if given else None
        if name is not None and name not in candidates(claims, role):
            raise InputError(
                f'Column "{name}" is a {claims[name].kind}, so it cannot be the {role}: correct '
                "its kind."
            )
        roles = Roles(**vars(roles) | {role: name})
    return roles


def carry_over_roles(roles: Roles, before: Claims, after: Claims) -> Roles:
    """Roles for a new reading of a file: those that still fit stay, the rest are proposed anew."""
    proposed_before, names = propose_roles(before), vars(propose_roles(after)).copy()
    for role in ROLE_KINDS:
        name = getattr(roles, role)
        was_cleared = name is None and getattr(proposed_before, role) is not None
        if was_cleared or name in candidates(after, role):
            names[role] = name
    positive = roles.positive if names["label"] == roles.label else None
    return Roles(**names).labelled(names["label"], positive)


def _could_number_claims(column: Column) -> bool:
    filled = len(column.values) - column.missing
    if suggests(column.name, "zip") or personal_detail(column):
        return False
    # A claim may have many lines, which only the name can vouch for.
    is_varied = suggests(column.name, "claim id") or 10 * column.distinct > filled
    return 2 * column.missing < len(column.values) and is_varied


def _reads_as_prose(column: Column) -> bool:
    """Addresses are text too, but short."""
    words = column.values.dropna().head(200).str.count(r"\S+")
    return suggests(column.name, "text") or bool(words.mean() >= 6)


def propose_label(claims: Claims) -> str | None:
    names = candidates(claims, "label")
    about_fraud = [n for n in names if suggests(n, "fraud") and not suggests(n, "history")]
    flags = [name for name in names if suggests(name, "flag")]
    ranked = [
        *((name, 2) for name in sorted(about_fraud, key=len)),
        *((name, FEW_VALUES) for name in names if suggests(name, "outcome")),
        *((name, 2) for name in flags if len(flags) == 1 and suggests(name, "claim")),
        # By custom, a data set without a header ends with its classes.
        *((name, FEW_VALUES) for name in list(claims.columns)[-1:] if not claims.has_header),
    ]
    for name, most_classes in ranked:
        with suppress(InputError):
            if len(read_outcome(claims[name]).classes) <= most_classes:
                return name
    return None
