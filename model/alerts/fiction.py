"""A game, a film or a novel is full of fires and wounds that hurt nobody. Its reviewers' words show what it is."""

import numpy as np
import pyarrow as pa

from model.text.patterns import matches
from model.topics.said import Reviews

# Not "graphics", "the game" or "в игре", which are said of the devices that play them. A "juego" is also a set.
OF_A_WORK = (
    r"(?i)\b((this|great|good|fun|best|nice) (game|movie|novel)|the (story|plot)|gameplay|storyline|protagonist"
    r"|soundtrack|(das|dieses|gutes|tolles|geiles|super) spiel)\b|(^|\PL)игр[ау]($|\PL)|сюжет|геймпле"
)
LEAST_SHARE, LEAST_REVIEWS = 0.25, 5
# What a screen does to a player, a child who may be hurt by a board game or a book, and the parts of a thing.
OF_THE_REAL_WORLD = (
    r"(?i)motion.?sick|nause|nauti|dizz|seizure|epilep|migraine|headache|vomit.induc|allerg|\brash\b|choking hazard"
    r"|\b(ma[dk]es?|making) (me|us|(my|the) \w+) (\w+ )?(sick|ill|throw up|vomit|puke)"
    r"|\b(my|our) (\w+ )?(son|daughter|child|kid|baby|toddler|grand|niece|nephew|finger|thumb|wrist)"
    r"|(year|month).old|\d ?y/?o\b|chok(ed|es|ing) on|swallowed|hospital|outlet|\bcable|while charging"
    r"|\b(batter(y|ies)|charger|cord|plug|disc|cartridge|packaging|cardboard|plastic|magnet|pages|mou?ldy?)\b"
    r"|\b(controller|console|headset|device)"
    r"|übel|schwindel|kopfschmerz|verschluck|\b(sohn|tochter|kind|akku|batterie|kabel)\b|náusea|nausée|mareo"
    r"|тошн|укач|эпилеп|реб[её]н|сын|доч[ьк]|проглот|подавил|аккумулятор|батаре"
)


def are_fiction(quotes: pa.Array, owners: np.ndarray, reviews: Reviews) -> np.ndarray:
    """Marks the quotes from these reviews that tell of what happens inside a work."""
    products = reviews.products
    rows = np.flatnonzero(np.isin(products, products[owners]))
    telling = np.bincount(products[rows], matches(reviews.documents.take(rows), OF_A_WORK), len(reviews.ids))
    is_work = telling >= np.maximum(LEAST_REVIEWS, LEAST_SHARE * np.bincount(products, minlength=len(telling)))
    return is_work[products[owners]] & ~matches(quotes, OF_THE_REAL_WORLD)
