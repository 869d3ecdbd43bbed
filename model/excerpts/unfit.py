"""What no excerpt may hold."""

import numpy as np
import pyarrow as pa

from model.text.patterns import matches
from model.topics.clauses import LINK
from model.topics.highlights import is_unfit_to_show

# A spoiler in tags is no passage at all. One without tags is known only by such a warning.
WARNING = (
    r"(?i)spoilers?[ -]?(alert|warn|ahead|below|follow|incoming|from here|alarm|gefahr)|^\W*spoilers?\s*([^\pL\s-]|$)"
    r"|(warning|caution|beware|achtung|vorsicht|contains?|enthält|осторожно|внимание)\W+(\pL+ )?(spoiler|спойлер)"
    r"|[(\[*]\W*((major|minor|mild|slight|some) )?spoilers?\W*[)\]*]"
)
NO_WARNING = r"(?i)\b(no|not|without|zero|keine?|ohne)\b|n['’]t\b|spoiler[ -]?fre[ei]"


def are_unfit(passages: pa.Array, owners: np.ndarray, languages: pa.Array) -> np.ndarray:
    """Marks those that swear, held a personal detail, have a link, or stand after a warning of spoilers."""
    warns = matches(passages, WARNING)
    warns[warns] = ~matches(passages.filter(warns), NO_WARNING)
    warnings = np.cumsum(warns)
    is_warned_of = warnings > (warnings - warns)[np.searchsorted(owners, owners)]
    return is_warned_of | matches(passages, LINK) | is_unfit_to_show(passages, languages)
