"""What neither an excerpt nor a highlight may hold. It decides only what is quoted."""

import numpy as np
import pyarrow as pa

from model.junk.adverts import OWN_CHANNEL
from model.junk.masks import MASK
from model.junk.profanity import has_profanity
from model.text.patterns import matches

LINK = r"://|www\."
# A spoiler in tags is no passage at all. One without tags is known only by such a warning.
WARNING = (
    r"(?i)spoilers?[ -]?(alert|warn|ahead|below|follow|incoming|from here|alarm|gefahr)|^\W*spoilers?\s*([^\pL\s-]|$)"
    r"|(warning|caution|beware|achtung|vorsicht|contains?|enthält|осторожно|внимание)\W+(\pL+ )?(spoiler|спойлер)"
    r"|[(\[*]\W*((major|minor|mild|slight|some) )?spoilers?\W*[)\]*]"
)
NO_WARNING = r"(?i)\b(no|not|without|zero|keine?|ohne)\b|n['’]t\b|spoiler[ -]?fre[ei]"
# Acts and organs. "Sex scenes" and "sexual content" tell a shopper what is sold, and "nipple" is a part of many goods.
EXPLICIT = (
    r"(?i)\b((had|having|than|during|after|like|oral|anal|group|butt|hot|rough) sex"
    r"($|[^\pL -]| (and|but|in|on|for|it|i)\b)|sex with\b"
    r"|(masturb|orgasm|orgazm|ejaculat|ejakul|onanier|porno|dildo|clitor|jizz|gangbang|handjob)"
    r"|(porn|penis(es)?|vaginas?|boners?|horny|orgy|orgies|fap(s|ped|ping)?|cumm(ed|ing)|raped|raping)\b"
    r"|(jerk(ed|ing)?|jack(ed|ing)) off\b|(an|my) erection\b|(me|i|to) cum\b|came in my pants)"
    r"|оргазм|мастурб|(^|\PL)порн[оу]|(заним|заня)\pL+ секс"
)
# Such words are normal for goods that are named so. Other reviews are no guide, since a few jokers would set the tone.
INTIMATE_GOODS = (
    r"(?i)\b(sex(ual)?\b|erot|porn|hentai|[ck]ondom|personal lub|gleitgel|vibrator|intimacy|contracep|birth control"
    r"|fertility|menstrua|tampon)|секс|презерватив|интим"
)


def are_unfit(passages: pa.Array, owners: np.ndarray, languages: pa.Array) -> np.ndarray:
    """Marks those that swear, held a personal detail, lead elsewhere, or stand after a warning of spoilers."""
    warns = matches(passages, WARNING)
    warns[warns] = ~matches(passages.filter(warns), NO_WARNING)
    warnings = np.cumsum(warns)
    is_warned_of = warnings > (warnings - warns)[np.searchsorted(owners, owners)]
    is_barred = matches(passages, f"{LINK}|{MASK.pattern}|(?i:{OWN_CHANNEL})")
    return is_warned_of | is_barred | has_profanity(passages, languages)


def are_indecent(passages: pa.Array, products: np.ndarray, names: pa.Array) -> np.ndarray:
    """Marks the sexually explicit ones, unless that is normal for their product.

    `products` has the number of each passage's product, and `names` each product's title and category.
    """
    return matches(passages, EXPLICIT) & ~matches(names, f"{INTIMATE_GOODS}|{EXPLICIT}")[products]
