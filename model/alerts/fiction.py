"""A game, a film or a novel is full of fires and wounds that hurt nobody. Its reviewers' words show what it is."""

import numpy as np
import pyarrow as pa

from model.text.patterns import matches
from model.topics.said import Reviews

# Not "graphics", "the game" or "movies", which are said of the devices that play them.
OF_A_WORK = (
    r"(?i)\b((this|great|good|fun|best|nice) (game|movie|novel)|the story|gameplay|storyline|plot|characters"
    r"|protagonist|soundtrack|(das|dieses|gutes|tolles|geiles|super) spiel"
    r"|ce jeu|(el|este) juego|(o|esse) jogo)\b|игр[аеу]($|\PL)|сюжет"
)
LEAST_SHARE, LEAST_REVIEWS = 0.25, 5
# What a screen does to a player, a child who may be hurt by a board game or a book, and the parts of a thing.
OF_THE_REAL_WORLD = (
    r"(?i)motion.?sick|nause|nauti|dizz|seizure|epilep|migraine|headache|vomit.induc|allerg|\brash\b|choking hazard"
    r"|\b(ma[dk]es?|making) (me|us|(my|the) \w+) (\w+ )?(sick|ill|throw up|vomit|puke)"
    r"|\b(my|our) (\w+ )?(son|daughter|child|kid|baby|toddler|grand|niece|nephew|finger|thumb|wrist)|(year|month).old"
    r"|\b(batter(y|ies)|charger|cord|plug|disc|cartridge|packaging|cardboard|plastic|magnet|pages|mou?ldy?)\b"
    r"|\b(controller|console|headset|device)"
    r"|übel|schwindel|kopfschmerz|\b(sohn|tochter|kind|akku)\b|тошн|укач|эпилеп|реб[её]н|náusea|nausée|mareo"
)


def are_fiction(quotes: pa.Array, owners: np.ndarray, reviews: Reviews) -> np.ndarray:
    """Marks the quotes from these reviews that tell of what happens inside a work."""
    products = reviews.products
    rows = np.flatnonzero(np.isin(products, products[owners]))
    telling = np.bincount(products[rows], matches(reviews.documents.take(rows), OF_A_WORK), len(reviews.ids))
    is_work = telling >= np.maximum(LEAST_REVIEWS, LEAST_SHARE * np.bincount(products, minlength=len(telling)))
    return is_work[products[owners]] & ~matches(quotes, OF_THE_REAL_WORLD)
