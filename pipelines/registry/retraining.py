"""When a night trains a new model of its own accord."""

import io
from datetime import UTC, datetime, timedelta

import numpy as np
from pydantic import Field

from model.labels import UNVOTED, grades_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import LABELS, Model
from pipelines.workspace import atomic
from pipelines.workspace.section import Section


class RetrainSettings(Section):
    every_days: float = Field(default=0, ge=0)  # 0: never
    new_labels: float = Field(default=0, ge=0, le=1)  # 0: never


def label_marks(catalogue: Catalogue) -> np.ndarray:
    """For each labelled review, a short hash of its text and label."""
    marks = []
    for part in catalogue.contents.reviews:
        reviews = catalogue.read(part, ["text_key", "label"])
        grades = grades_of(reviews["label"])
        texts = np.frombuffer(reviews["text_key"].combine_chunks().buffers()[1], "<u4", 4 * len(reviews))[::4]
        marks.append((texts + grades.astype("<u4"))[grades != UNVOTED])
    return np.concatenate(marks)


def note_labels(model: Model, catalogue: Catalogue) -> None:
    np.save(content := io.BytesIO(), np.unique(label_marks(catalogue)))
    atomic.write_bytes(model.folder / LABELS, content.getvalue())


def why_retrain(model: Model, catalogue: Catalogue, settings: RetrainSettings) -> str | None:
    """`model` is the last one that was trained, whether or not it then ranked."""
    # Dates, so that a night which starts a minute earlier than the last training is not a day late.
    days = (datetime.now(UTC).date() - model.card.created_at.date()) / timedelta(days=1)
    if 0 < settings.every_days <= days:
        return f"{model.id} is {days:.0f} days old, and retrain.every_days is {settings.every_days:g}"
    if settings.new_labels and len(marks := label_marks(catalogue)):
        known = np.load(model.folder / LABELS) if (model.folder / LABELS).exists() else marks[:0]
        if (share := 1 - np.isin(marks, known).mean()) >= settings.new_labels:
            return (
                f"{share:.0%} of the labels are new to {model.id}, and retrain.new_labels is {settings.new_labels:.0%}"
            )
    return None
