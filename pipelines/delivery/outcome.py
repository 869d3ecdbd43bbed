"""What a delivery did."""

from typing import NamedTuple


class Outcome(NamedTuple):
    destination: str
    pages: int
    written: int
    removed: int

    def __str__(self) -> str:
        return (
            f"Delivered {self.pages:,} pages to {self.destination}: {self.written:,} written, {self.removed:,} removed."
        )
