"""The English ways of using a word for a harm without reporting one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.alerts.harm_words import harm_grades
from model.text.patterns import matches

SIMILES = (
    r"(fe(el|els|eling|lt)|tast\w+) (\w+ )?(like|as if|as though)( [\w']+){1,5}|like an? \w+( \w+)?|as \w+ as (a )?\w+"
)
DENIALS = r"(no|never|without|(does|did|do|will|wo) ?n['’o]?t)( (a|any|get|got|cause|have|had))* \w+"
DISGUST = r"(almost|nearly|wanted to|want to|wanna) (puke|vomit|thr[eo]w up|gag)\w*|nauseating|sick of\b"
IDIOMS = (
    r"(was|quite|such|as|of) a shock($|[^ ]| (to|that|how|the first)\b)|shocked (to|at|that|how)\b"
    r"|freezer.?burn\w*|burn(t|ed) out|fuses? (blew|blown)( out)?|(flavou?r|taste|colou?r) explosion|blazer|itchy"
    r"|(dreams?|hopes?|heart) (\w+ )?(shatter|crush)|(shatter|crush)ed (my|his|her) (dream|hope|heart|spirit)"
    r"|shock.?(mount|absorb)|an itch|cuts? me off|cut.?outs?\b|wound up|choked up"
    r"|swallow\w* (\w+ ){0,3}air\b|swallow(s|ed) (me|what)\b"
    r"|(thanks|close\w*|similar|compared|take|bring) (it |them |these )?to the hospital"
)
FIGURES = rf"\b(?:{SIMILES}|{DENIALS}|{DISGUST}|{IDIOMS})"
# "It felt like an electric shock" and "it looks like a fire hazard" mean what they say.
NEVER_A_FIGURE = r"hazard|electric|burning"


def literal_grades(texts: pa.Array) -> np.ndarray:
    """Returns the `harm_grades` of what is left without them. A clear report needs no word, and can still pass."""
    texts = pc.utf8_lower(texts)
    rest = pc.replace_substring_regex(texts, FIGURES, " ")
    return harm_grades(pc.if_else(matches(texts, NEVER_A_FIGURE), texts, rest))
