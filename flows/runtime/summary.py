"""A run's summary, for the terminal and for its page in Prefect."""

import re
from dataclasses import dataclass, field
from typing import Any

from flows.runtime.redaction import without_examples
from model.metrics.evaluation import METRICS
from model.metrics.intervals import LEAST_PRODUCTS

SYNTHETIC = "The reviews, photos and votes are synthetic."
# A title, and rows of cells with the header first.
Table = tuple[str, list[list[str]]]


@dataclass
class Summary:
    synthetic: bool
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    metrics: list[dict[str, Any]] = field(default_factory=list)
    comparisons: list[dict[str, Any]] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)

    @property
    def caption(self) -> str:
        return SYNTHETIC if self.synthetic else ""

    def count(self, name: str, more: int) -> None:
        self.counts[name] = self.counts.get(name, 0) + more

    def shown(self) -> list[Table]:
        """Returns the tables to print, with the metrics first."""
        metrics = self._metrics_table()
        return [metrics, *self.tables] if metrics else list(self.tables)

    def _metrics_table(self) -> Table | None:
        """Returns the table of metrics for the split furthest from training that has judged products."""
        splits = {row["split"] for row in self.metrics}
        split = next((name for name in ("test", "dev", "train") if name in splits), None)
        if split is None:
            return None
        cells: dict[str, dict[str, str]] = {}
        for row in self.metrics:
            if row["split"] == split:
                cells.setdefault(row["ranker"], {})[row["metric"]] = points(row, "value", "")
        for row in self.comparisons:
            if row["split"] == split:
                cells.setdefault(f"lead over {row['baseline']}", {})[row["metric"]] = points(row, "difference", "+")
        cells["products judged"] = {r["metric"]: f"{r['products']:,}" for r in self.metrics if r["split"] == split}
        names = [name for name in METRICS if name in cells["products judged"]]
        rows = []
        for heading, by_metric in cells.items():
            rows.append([heading, *(by_metric[name] for name in names)])
        kind = f"synthetic {split}" if self.synthetic else split
        return f"Points on {kind} products (95% intervals, from {LEAST_PRODUCTS} products up)", [["", *names], *rows]

    def markdown(self) -> str:
        lines = [
            self.caption,
            *(f"Flagged: {flag}." for flag in self.flags),
            *self.notes,
            *(f"Warning: {without_examples(warning)}" for warning in self.warnings),
        ]
        blocks = [_as_text(line) for line in lines if line]
        return "\n\n".join([*blocks, *map(markdown_of, self.shown())])


def markdown_of(table: Table) -> str:
    title, (header, *rows) = table
    lines = (f"| {' | '.join(map(_as_text, row))} |" for row in (header, ["---"] * len(header), *rows))
    return f"{title}\n\n" + "\n".join(lines)


def points(row: dict[str, Any], column: str, sign: str) -> str:
    """Formats a value and its interval in points, as "61.2 (59.0, 63.4)". A `sign` of "+" always shows the sign."""
    if row["ci_low"] is None:
        return f"{100 * row[column]:{sign}.1f}"
    value, low, high = (f"{100 * row[name]:{sign}.1f}" for name in (column, "ci_low", "ci_high"))
    return f"{value} ({low}, {high})"


def _as_text(line: str) -> str:
    """Escapes Markdown. Lines hold users' file and column names, which must not become links, images or HTML."""
    return re.sub(r"[\\`*_\[\]<>&!#|~]", r"\\\g<0>", " ".join(line.split()))
