"""The range of dates that a backfill is asked for."""

from datetime import date

from model.errors import UserError


def require_range(first: date, last: date, today: date) -> None:
    if first > last:
        raise UserError(f"The range starts on {first}, after its end on {last}. Swap the dates.")
    if last > today:
        raise UserError(f"{last} lies in the future, and would take over top_reviews. End the range by {today}.")
