"""The dates that a run may be asked for."""

from datetime import date

from model.errors import UserError
from pipelines.warehouse.horizon import MOST_AHEAD


def require_near(as_of: date, today: date) -> None:
    if as_of > today + MOST_AHEAD:
        raise UserError(
            f"{as_of} lies {(as_of - today).days:,} days in the future, and nothing was done. "
            f"Check the date: today is {today}, and a ranking may be at most {MOST_AHEAD.days} days ahead."
        )


def require_range(first: date, last: date, today: date) -> None:
    if first > last:
        raise UserError(f"The range starts on {first}, after its end on {last}. Swap the dates.")
    if last > today:
        raise UserError(f"{last} lies in the future, and would take over top_reviews. End the range by {today}.")
