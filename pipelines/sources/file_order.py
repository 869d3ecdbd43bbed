"""Orders files by their names as a person would, since a later file's row supersedes an earlier one's."""

import calendar
import re
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")
ENDINGS = re.compile(r"(\.[a-z]\w*)+$")
YEAR_LAST = re.compile(r"(?<!\d)(?!20\d\d[01]\d[0-3]\d)(\d\d|\d(?=\D))([-_.]?)(\d\d|(?<=\D)\d)\2(20\d\d)(?!\d)")
MONTH_AND_YEAR = re.compile(r"(?<![\d][-_.])(?<!\d)(0\d|1[0-2])[-_.](20\d\d)(?![-_.]?\d)")
MONTHS = {name.lower(): number % 13 for number, name in enumerate([*calendar.month_name, *calendar.month_abbr]) if name}
MONTHS["sept"] = 9
NAMED_MONTH = re.compile(
    rf"(?:(?<!\d)(?P<day>\d\d?)[-_ ]?)?(?<![a-z])(?P<month>{'|'.join(MONTHS)})(?![a-z])"
    r"(?:[-_ ]?(?P<later_day>\d\d?)(?!\d))?(?:[-_, ]*(?P<year>\d{4}))?"
)


def in_order(places: Iterable[T]) -> list[T]:
    """export-10 follows export-9, `export (1)` follows `export`, and a date in a name counts as that date."""
    names = {place: ENDINGS.sub("", str(place).lower()) for place in places}
    is_month_first = any(int(found[3]) > 12 for name in names.values() for found in YEAR_LAST.finditer(name))

    def key(place: T) -> tuple[list[int | str], str]:
        name = YEAR_LAST.sub(r"\4-\1-\3" if is_month_first else r"\4-\3-\1", names[place])
        pieces = re.split(r"(\d+)", NAMED_MONTH.sub(_in_numbers, MONTH_AND_YEAR.sub(r"\2-\1", name)))
        return [int(piece) if number % 2 else piece for number, piece in enumerate(pieces)], str(place)

    return sorted(names, key=key)


def _in_numbers(date: re.Match[str]) -> str:
    parts = date["year"], MONTHS[date["month"]], date["day"] or date["later_day"]
    return "-".join(str(part) for part in parts if part)
