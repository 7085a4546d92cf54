"""What a column's name says about its part in a claim. See `engine.reading.names`."""

from engine.reading.names import KIND_HINTS, NUMBER, name_matcher

_PERSON = (
    "claimant|insured|driver|patient|person|witness|customer|client|(policy)?holder|owner|member"
    "|passenger|payee|beneficiary|contact|party|agent|adjuster|handler|doctor|physician|lawyer"
    "|attorney|expert|employee|asegurado|assure|segurado|versicherter"
)

_HINTS = {
    "count": r"count|cnt|frequency|freq|^(n|num|no|nbr|number)\s\w+|quantity|qty"
    r"|^total (claims|losses|payments|incidents|accidents)$",
    "fraud": r"\w*fraud\w*|\w*betrug\w*|misstate\w*|suspicious",
    "genuine": r"genuine|legit\w*|valid|honest|clean|approved|accepted|paid|settled|cleared"
    r"|(not|non|no) fraud\w*|fraud free",
    "verdict": r"reason|status|result|disposition|resolution|outcome|decision|finding",
    "outcome": r"^(label|target|class|outcome|y|etiqueta|classe|klasse)$",
    "share": r"perc\w*|pct|ratio|rate|share|count|number",
    "holder id": r"(policy|pol|account|acct|customer|cust|client|member|contract|phone|card|patient"
    r"|bene|person|provider|agent|user|poliza|police|apolice|vertrags?|kunden)"
    rf" ({NUMBER}|id|key)$|vin|ssn|iban",
    "claim id": rf"^(claim|clm|siniestro|sinistr[eo]|schadens?) ({NUMBER}|id|key)$",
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
    rf"( ({NUMBER}|address))?( \d+)?$",
    "an address": r"(\w*address|addr|street|direccion|adresse|endereco|strasse|anschrift)"
    r"( line)?( \d+)?$",
    "an account or a document": r"(iban|account|acct|card|ssn|social security|passport|cpf|nif"
    rf"|licen[cs]e|plate|registration|vin|konto)( ({NUMBER}))?( \d+)?$",
    "sex": r"(insured|driver|claimant)? (sex|gender)|sexo|sexe|geschlecht|genero|(is )?(fe)?male",
    "marital status": r"marital\w*|m status|married|estado civil|etat civil|familienstand"
    r"|civil status|zivilstand",
    "race": r"race|ethnic\w*|raza|raca|etnia",
    "religion": r"religio\w*|religiao|konfession",
    "nationality": r"nationalit\w*|citizen\w*|nacionalidade?|staatsangehorigkeit"
    r"|country of (birth|origin)|(birth|native) country",
}

suggests = name_matcher(KIND_HINTS | _HINTS)
