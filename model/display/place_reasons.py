"""Says in a shopper's words why each review has its place at the top of a page."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from model.display.page import NEW_DAYS, Group
from model.display.points import NAMED
from model.display.settings import MAIN_TOPICS, PLACES
from model.display.top_set import CRITICAL_BELOW
from model.text.for_messages import listed

LEAST_VOTES = 3
LEAST_CRITICS = 0.05
MOST_LABELS = 2


def reasons_for(
    group: Group, rows: list[int], pinned: Collection[int], points: np.ndarray, labels: Sequence[str]
) -> list[str | None]:
    """Returns a reason for each of a page's leading rows. Below the top, only a pin has one.

    `points` are those of the top's excerpts, and `labels` those of the group's topics.
    """
    top = rows[:PLACES]
    is_contested = int((~group.page_order.is_held_back).sum()) > PLACES
    subjects = dict(zip(top, _subjects(points, labels), strict=True))
    newcomer = group.newcomer(np.array(top, int)) if group.balanced and is_contested else None
    critic = next((row for row in top if group.ratings[row] < CRITICAL_BELOW), None) if group.balanced else None

    def reason(row: int) -> str:
        if group.page_order.is_held_back[row] or group.has_details[row]:
            return "shown for lack of other reviews"
        found = []
        if row == newcomer:
            found.append("new" if group.posted[row] >= -NEW_DAYS - 1 else "one of the latest reviews")
        if row == critic and group.consensus and LEAST_CRITICS <= group.consensus.critical_share < 0.5:
            found.append(f"speaks for the {group.consensus.critical_share:.0%} who are critical")
        if group.votes[row] >= LEAST_VOTES and not group.page_order.is_voted_down[row]:
            found.append(f"{group.votes[row]:,.0f} helpful votes")
        if subjects[row]:
            found.append(f"covers {listed(subjects[row])}")
        return "; ".join(found) or _plain_reason(group, row, is_contested)

    return ["pinned" if row in pinned else reason(row) if row in top else None for row in rows]


def _plain_reason(group: Group, row: int, is_contested: bool) -> str:
    if not is_contested:
        return "the only review" if len(group.order) == 1 else "one of few reviews"
    stars = group.ratings[row]
    if group.page_order.by_score[row] > 2 * PLACES and not np.isnan(stars) and group.balanced:
        return f"speaks for those who gave {stars:.2g} {'star' if stars == 1 else 'stars'}"
    return "one of the most informative reviews"


def _subjects(points: np.ndarray, labels: Sequence[str]) -> Iterator[list[str]]:
    """Yields the main topics that each excerpt judges by name, and if it can, not those of a reason above it."""
    used: set[int] = set()
    for named in points[:, NAMED].tolist():
        topics = [topic for topic in range(MAIN_TOPICS) if named >> topic & 1]
        topics = ([topic for topic in topics if topic not in used] or topics)[:MOST_LABELS]
        used.update(topics)
        yield [labels[topic] for topic in topics]
