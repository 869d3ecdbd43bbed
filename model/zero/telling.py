"""How much of a review counts: what is left of it without its filler, and without what is off the subject."""

from typing import NamedTuple, Self

import numpy as np

from model.reading.record import Kind, Passages
from model.zero.text_match import PassageMatches

TEXT_SIGNALS = ("filler", "on the subject", "substance", "review match", "description match")
# What the network of premise-plus reads of a passage. Each lies between about -1 and 1.
PASSAGE_SIGNALS = (
    *("best review match", "second review match", "third review match", "description match", "match with the last"),
    *("side", "strength of side", "tells", "size", "finding", "verdict", "background"),
)
SIZE_OF_A_LONG_PASSAGE = 200
ELSEWHERE = [Kind.DELIVERY, Kind.ADVERT, Kind.UNRELATED]
# These are like no product's reviews in particular, so being unlike this one's proves nothing.
ANYWHERE = [Kind.VERDICT, Kind.SERVICE, Kind.HAZARD, Kind.UNREADABLE]
NEARNESS_ANYWHERE = 0.8
# One passage is easily misread, so it is judged together with so many on each side.
NEIGHBOURS = 2
# A passage counts wholly at the first value, and not at all at the second.
CHANCES_OF_FILLER = 0.15, 0.45
CHANCES_OF_ELSEWHERE = 0.2, 0.5
NEARNESSES = 0.5, 0.1
# Thoughts on a book or a game sound like filler, but are like the product's other reviews.
NEARNESSES_OF_FILLER = 0.5, 1.0
TRUST_IN_MUSINGS = 0.5
# A passage that tells this much is worth half as much as can be. Shoppers' votes follow length, and bear out no more.
HALF_WORTH = 0.1
# The nearness of less text than this varies much by chance, and gets up to BENEFIT_OF_DOUBT added.
SURE_BYTES = 250
BENEFIT_OF_DOUBT = 0.6
# Reviews are not much more worthless for having more junk than this leaves.
LEAST_SHARE = 0.1
# What is left of a text that is mostly junk is likely junk that was misread, and long junk would leave much.
TRUSTED_SHARE = 0.7
DISTRUST = 1.5
# The share of a text that its passages make up, at least. The rest is spaces and bullets.
WORDED_SHARE = 0.8


class Telling(NamedTuple):
    """A row for each passage."""

    owners: np.ndarray
    sizes: np.ndarray
    said: np.ndarray  # from 0 for filler to 1
    relevance: np.ndarray  # from 0 if it is off the subject to 1
    worth: np.ndarray  # from 0 if it tells nothing to 1
    agreement: np.ndarray
    with_description: np.ndarray
    columns: np.ndarray  # [passages, PASSAGE_SIGNALS]

    @classmethod
    def of(cls, passages: Passages, matches: PassageMatches) -> Self:
        chances = passages.chances
        around = _sums_around(passages.sizes.astype(np.float32), passages.owners)

        def mean_around(values: np.ndarray) -> np.ndarray:
            return _sums_around(values * passages.sizes, passages.owners) / around

        filler, elsewhere, anywhere = chances[:, Kind.FILLER], chances[:, ELSEWHERE].sum(1), chances[:, ANYWHERE].sum(1)
        musing = 1 - _counted(mean_around(np.nan_to_num(matches.nearness)), NEARNESSES_OF_FILLER)
        filler = filler * (1 - TRUST_IN_MUSINGS * musing)
        nearness = np.nan_to_num(matches.nearness, nan=1)
        nearness = mean_around(nearness + anywhere * (NEARNESS_ANYWHERE - nearness).clip(0))
        nearness += BENEFIT_OF_DOUBT * (1 - around / SURE_BYTES).clip(0)
        said = _counted((filler + mean_around(filler)) / 2, CHANCES_OF_FILLER)
        relevance = _counted((elsewhere + mean_around(elsewhere)) / 2, CHANCES_OF_ELSEWHERE)
        relevance *= _counted(nearness, NEARNESSES)
        worth = passages.tells / (passages.tells + HALF_WORTH)
        with_description, sides = matches.cosines[:, 1], passages.sides
        read = sides, abs(sides), passages.tells, (passages.sizes / np.float32(SIZE_OF_A_LONG_PASSAGE)).clip(max=1)
        kinds = chances[:, [Kind.FINDING, Kind.VERDICT, Kind.BACKGROUND]]
        columns = np.column_stack([matches.best, with_description, matches.with_previous, *read, kinds])
        agreement = matches.best.mean(1)
        return cls(passages.owners, passages.sizes, said, relevance, worth, agreement, with_description, columns)

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(column[rows] for column in self))

    def signals(self, content_sizes: np.ndarray) -> np.ndarray:
        """Returns [texts, TEXT_SIGNALS]. The sizes are in bytes, of what the cheap checks left of each text.

        The first three are logarithms of shares. Added to that of the length, they give that of all that it tells.
        """

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(self.owners, values, len(content_sizes))

        said = self.sizes * self.said
        counted = said * self.relevance
        written = np.maximum(total(self.sizes), WORDED_SHARE * content_sizes)
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = total(said) / written, total(counted) / total(said)
            # A little weight for the rest gives a review of junk alone its means too.
            weights = counted + 1e-6
            means = self.worth, self.agreement, self.with_description
            worth, *matches = (total(weights * one) / total(weights) for one in means)
        return np.column_stack([*map(_log_of_share, shares), np.log(worth.clip(LEAST_SHARE)), *matches])


def _log_of_share(shares: np.ndarray) -> np.ndarray:
    logs = np.log(shares.clip(LEAST_SHARE))
    return logs + DISTRUST * (logs - np.log(TRUSTED_SHARE)).clip(max=0)


def _sums_around(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    sums = values.copy()
    for distance in range(1, NEIGHBOURS + 1):
        is_same = owners[distance:] == owners[:-distance]
        sums[distance:] += values[:-distance] * is_same
        sums[:-distance] += values[distance:] * is_same
    return sums


def _counted(values: np.ndarray, bounds: tuple[float, float]) -> np.ndarray:
    wholly, not_at_all = bounds
    return ((values - not_at_all) / (wholly - not_at_all)).clip(0, 1)
