"""What a column's name says about it, in English, Spanish, French, German and Portuguese."""

import re
import unicodedata
from functools import lru_cache

_OWNER = (
    "claim|clm|policy|pol|account|acct|customer|cust|client|member|case|contract|invoice|record"
    "|row|serial|phone|card|patient|bene|person|transaction|incident|file|poliza|police|apolice"
    "|siniestro|sinistre|sinistro|schaden|vertrags?|kunden"
)
_NUMBER = "number|num|no|nr|nbr|numero|nummer|ref|reference|#"
_PERSON = (
    "claimant|insured|driver|patient|person|witness|customer|client|(policy)?holder|owner|member"
    "|passenger|payee|beneficiary|contact|party|agent|adjuster|handler|doctor|physician|lawyer"
    "|attorney|expert|employee|asegurado|assure|segurado|versicherter"
)

# Each is matched against whole words of the name; a space in a pattern is optional.
_HINTS = {
    "identifier": rf"id|ids|uuid|guid|({_OWNER})? key$|vin|ssn|iban|identifier|^index$|^#$"
    rf"|^unnamed 0$|({_OWNER}|provider|agent|user) id|({_OWNER}) ({_NUMBER})$"
    rf"|^(numero|nr|n) (de |do )?({_OWNER})$",
    "code": rf"(\w*code|cd|cat|plz|postleitzahl|cep"
    rf"|(?<=\s)({_NUMBER})|\w+number)( \d+)?$|^cod|codigo",
    "zip": r"\w*zip(code|cd)?|\w*post(al)?code|post(al)? code|postal",
    "count or number": rf"{_NUMBER}|count|cnt",
    "count": r"count|cnt|frequency|freq|^(n|num|no|nbr|number)\s\w+|quantity|qty"
    r"|^total (claims|losses|payments|incidents|accidents)$",
    "date": r"^(?!.* (at|to|as of) .*date)(.* )?(\w*date|dt|dob|birth|timestamp|fecha|\w*datum)"
    r"|^data( d[aeo]| \w*sinistro| ocorrencia|$)|^\w+ed (on|at)$"
    r"|^(policy|cover|claim)? (start|end|inception|expiry)$",
    "amount": r"\w*amount\w*|amt|paid|payout|payment|cost|loss|incurred|reimbursed|premium|price"
    r"|value|income|salary|limit|reserve|total|importe|monto|montant|\w*betrag|valor",
    "text": r"\w*description|desc|narrative|notes?|comments?|remarks?|text|summary|statement"
    r"|descripcion|descricao|\w*beschreibung",
    "fraud": r"\w*fraud\w*|\w*betrug\w*|misstate\w*|suspicious",
    "genuine": r"genuine|legit\w*|valid|honest|clean|approved|accepted|paid|settled|cleared"
    r"|(not|non|no) fraud\w*|fraud free",
    "verdict": r"reason|status|result|disposition|resolution|outcome|decision|finding",
    "outcome": r"^(label|target|class|outcome|y|etiqueta|classe|klasse)$",
    "birth": r"\w*birth\w*|dob|born|nacimiento|naissance|geburt\w*|nascimento",
    "share": r"perc\w*|pct|ratio|rate|share|count|number",
    "named id": r"\w+\s(id|key)$|(provider|agent)id$",
    "owned id": rf"({_OWNER}) ({_NUMBER}|id|key)$",
    "holder id": r"(policy|pol|account|acct|customer|cust|client|member|contract|phone|card|patient"
    r"|bene|person|provider|agent|user|poliza|police|apolice|vertrags?|kunden)"
    rf" ({_NUMBER}|id|key)$|vin|ssn|iban",
    "claim id": rf"^(claim|clm|siniestro|sinistr[eo]|schadens?) ({_NUMBER}|id|key)$",
    "claimed": r"claim|claimed",
    "history": r"prior|previous|past|history|score|count|anti\w*|device|prevention",
    "flag": r"\w*flag$",
    "claim": r"\w*claim\w*|clm|incident|accident|acidente|loss|siniestro|sinistr[eo]|schaden\w*",
    "event": r"incident\w*|accident\w*|loss\w*|occurrence|event|siniestro|sinistr[eo]|schaden\w*",
    "total": r"total\w*|gesamt\w*",
    "age": r"age|edad|alter|idade|year|yr",
    "person's age": r"^((insured|driver|claimant|customer|policy holder|holder|person)s? )?"
    r"(age|edad|alter|idade)( (band|group|years|in years|of (the )?(insured|driver|claimant"
    r"|policy holder)))?$",
    "claim year": r"^((claim|accident|incident|loss|report|fiscal|f) )?(year|yr|ano|annee|jahr)"
    r"( of (claim|accident|incident|loss))?$|^schadenjahr$",
    "latitude": r"lat|\w*latitude?|breitengrad",
    "longitude": r"lon|lng|^long$|\w*longitude?|langengrad",
    "state": r"(incident|accident|loss|policy)? state( code)?$|province|uf",
    "city": r"(incident|accident|loss)? city$|town|ciudad|ville|stadt|cidade",
    "country": r"\w*country( code)?$|pais|pays|^land$",
    "person": rf"({_PERSON})( \d+)?$",
    "a person's name": rf"((first|last|given|family|full|middle|maiden|sur|fore|{_PERSON}) name"
    r"|apellidos?|prenom|vorname|nachname|sobrenome)( \d+)?$|^(name|nombre|nom|nome)$",
    "contact details": r"(e mail|mail|\w*phone|tel|mobile|fax|telefon\w*|correo|courriel|celular)"
    rf"( ({_NUMBER}|address))?( \d+)?$",
    "an address": r"(\w*address|addr|street|direccion|adresse|endereco|strasse|anschrift)"
    r"( line)?( \d+)?$",
    "an account or a document": r"(iban|account|acct|card|ssn|social security|passport|cpf|nif"
    rf"|licen[cs]e|plate|registration|vin|konto)( ({_NUMBER}))?( \d+)?$",
    "sex": r"(insured|driver|claimant)? (sex|gender)|sexo|sexe|geschlecht|genero|(is )?(fe)?male",
    "marital status": r"marital\w*|m status|married|estado civil|etat civil|familienstand"
    r"|civil status|zivilstand",
    "race": r"race|ethnic\w*|raza|raca|etnia",
    "religion": r"religio\w*|religiao|konfession",
    "nationality": r"nationalit\w*|citizen\w*|nacionalidade?|staatsangehorigkeit"
    r"|country of (birth|origin)|(birth|native) country",
}
_PATTERNS = {
    hint: re.compile(rf"(?<!\S)(?:{pattern.replace(' ', ' ?')})(?!\S)")
    for hint, pattern in _HINTS.items()
}


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """`ClaimID_2` becomes "claim id 2"."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", name[:200]) if not unicodedata.combining(c)
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", spaced.lower()))


def suggests(name: str, hint: str) -> bool:
    return _PATTERNS[hint].search(_words(name)) is not None
