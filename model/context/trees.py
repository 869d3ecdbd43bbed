"""What context adds to a score: how much more some trees predict with it than they do if nothing is known."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from model.context.columns import Column
from model.context.context import Context
from model.context.records import RECORDS, Records
from model.keys import key_of
from model.signals.record import Signals
from model.signals.trees import Booster, load_trees, predict, save_trees

SUMMARY = "context.json"
TREES = "context.txt"
STARS = "stars"


@dataclass(frozen=True)
class ContextTrees:
    """The trees read the signals that `reads` names, of which STARS may be one, and then the context's values."""

    context: Context
    trees: Booster
    reads: tuple[str, ...] = ()

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Returns None for a model without context."""
        if not (folder / SUMMARY).exists():
            return None
        summary = json.loads((folder / SUMMARY).read_text())
        records = Records.load(folder / RECORDS) if summary["records"] else None
        context = Context(records, tuple(Column(**column) for column in summary["columns"]))
        return cls(context, load_trees(folder / TREES), tuple(summary["reads"]))

    def save(self, folder: Path) -> None:
        checksum = None
        if self.context.records:
            content = self.context.records.as_bytes()
            checksum = key_of(content).hex()
            (folder / RECORDS).parent.mkdir()
            (folder / RECORDS).write_bytes(content)
        columns = list(map(asdict, self.context.columns))
        summary = {"records": checksum, "columns": columns, "reads": self.reads}
        (folder / SUMMARY).write_text(json.dumps(summary, indent=2))
        save_trees(self.trees, folder / TREES)

    def inputs(self, signals: Signals, stars: np.ndarray, values: np.ndarray) -> np.ndarray:
        """`values` has a row for each review, or one for all."""
        values = np.broadcast_to(values, (len(stars), values.shape[-1]))
        return np.column_stack([signals.with_column(STARS, stars[:, 0]).columns(self.reads), values])

    def added(self, signals: Signals, stars: np.ndarray, reviews: pa.Table) -> np.ndarray:
        """The reviews have CONTEXT_COLUMNS."""
        both = self.context.values(reviews), self.context.neutral
        known, unknown = (predict(self.trees, self.inputs(signals, stars, values)) for values in both)
        return known - unknown

    def terms(self, signals: Signals, stars: np.ndarray, reviews: pa.Table) -> np.ndarray:
        """Returns [names, reviews]: what each value adds once those before it are known. A neutral one adds 0."""
        values = self.context.values(reviews)
        known = np.tri(values.shape[1] + 1, values.shape[1], -1, bool)
        steps = [self.inputs(signals, stars, np.where(one, values, self.context.neutral)) for one in known]
        return np.diff([predict(self.trees, inputs) for inputs in steps], axis=0)
