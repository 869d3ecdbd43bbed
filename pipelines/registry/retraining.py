"""The settings [retrain], and the record of which labels a model was trained on."""

import io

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
    """Returns, for each labelled review, a short hash of its text and label."""
    marks = []
    for part in catalogue.contents.reviews:
        reviews = catalogue.read(part, ["text_key", "label"])
        grades = grades_of(reviews["label"])
        texts = np.frombuffer(reviews["text_key"].combine_chunks().buffers()[1], "<u4", 4 * len(reviews))[::4]
        marks.append((texts + grades.astype("<u4"))[grades != UNVOTED])
    return np.concatenate(marks)


def note_labels(model: Model, catalogue: Catalogue) -> None:
    content = io.BytesIO()
    np.save(content, np.unique(label_marks(catalogue)))
    atomic.write_bytes(model.folder / LABELS, content.getvalue())


def new_label_share(model: Model, catalogue: Catalogue) -> float:
    """Returns the share of the catalogue's labels that are new or have changed since the model was trained."""
    marks = label_marks(catalogue)
    if not len(marks):
        return 0
    known = np.load(model.folder / LABELS) if (model.folder / LABELS).exists() else marks[:0]
    return float(1 - np.isin(marks, known).mean())
