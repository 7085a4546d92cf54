"""What a column's name says about its kind, in English, Spanish, French, German and Portuguese."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cache, lru_cache

OWNER = (
    "claim|clm|policy|pol|account|acct|customer|cust|client|member|case|contract|invoice|record"
    "|row|serial|phone|card|patient|bene|person|transaction|incident|file|poliza|police|apolice"
    "|siniestro|sinistre|sinistro|schaden|vertrags?|kunden"
)
NUMBER = "number|num|no|nr|nbr|numero|nummer|ref|reference|#"

# Each is matched against whole words of the name; a space in a pattern is optional.
KIND_HINTS = {
    "identifier": rf"id|ids|uuid|guid|({OWNER})? key$|vin|ssn|iban|identifier|^index$|^#$"
    rf"|^unnamed 0$|({OWNER}|provider|agent|user) id|({OWNER}) ({NUMBER})$"
    rf"|^(numero|nr|n) (de |do )?({OWNER})$",
    "code": rf"(\w*code|cd|cat|plz|postleitzahl|cep"
    rf"|(?<=\s)({NUMBER})|\w+number)( \d+)?$|^cod|codigo",
    "zip": r"\w*zip(code|cd)?|\w*post(al)?code|post(al)? code|postal",
    "count or number": rf"{NUMBER}|count|cnt",
    "date": r"^(?!.* (at|to|as of) .*date)(.* )?(\w*date|dt|dob|birth|timestamp|fecha|\w*datum)"
    r"|^data( d[aeo]| \w*sinistro| ocorrencia|$)|^\w+ed (on|at)$"
    r"|^(policy|cover|claim)? (start|end|inception|expiry)$",
    "amount": r"\w*amount\w*|amt|paid|payout|payment|cost|loss|incurred|reimbursed|premium|price"
    r"|value|income|salary|limit|reserve|total|importe|monto|montant|\w*betrag|valor",
    "text": r"\w*description|desc|narrative|notes?|comments?|remarks?|text|summary|statement"
    r"|descripcion|descricao|\w*beschreibung",
    "birth": r"\w*birth\w*|dob|born|nacimiento|naissance|geburt\w*|nascimento",
    "named id": r"\w+\s(id|key)$|(provider|agent)id$",
    "owned id": rf"({OWNER}) ({NUMBER}|id|key)$",
}


def name_matcher(hints: Mapping[str, str]) -> Callable[[str, str], bool]:
    """A function that says whether a name suggests one of the hints."""

    @cache
    def pattern(hint: str) -> re.Pattern[str]:
        return re.compile(rf"(?<!\S)(?:{hints[hint].replace(' ', ' ?')})(?!\S)")

    return lambda name, hint: pattern(hint).search(_words(name)) is not None


suggests = name_matcher(KIND_HINTS)


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """`ClaimID_2` becomes "claim id 2"."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", name[:200]) if not unicodedata.combining(c)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", spaced.lower()))
