"""Yes and no, as programs and languages spell them."""

import numpy as np

from engine.core.arrays import Array
from engine.reading.cells import Texts, among
from engine.reading.column import spelling_keys

YES_WORDS = frozenset(
    "1,y,yes,t,true,s,si,sí,sim,o,oui,j,ja,verdadero,verdadeiro,vrai,wahr".split(",")
)
NO_WORDS = frozenset("0,n,no,f,false,non,nein,não,nao,falso,faux,falsch".split(","))


def yes_or_no(texts: Texts) -> Array:
    """1 or 0, however a program or a language spells them, else NaN."""
    keys = spelling_keys(texts)
    return np.select([among(keys, YES_WORDS), among(keys, NO_WORDS)], [1.0, 0.0], np.nan)
