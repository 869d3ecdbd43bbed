"""The options of `premise study`, and their validation."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from model.errors import UserError
from model.study.labels import Kind, Labelling
from pipelines.workspace.section import Section

# Six layers of BERT, which two cores fine-tune in minutes.
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
OWN_DATA = "all reviews"
OPTIONS = {"labels": "label", "categories": "category", "largest": "largest-categories", "lexicons": "lexicon"}


class StudyPlan(Section):
    name: str = Field(default="study", pattern=r"^\w[\w.-]{0,99}$")
    data: dict[str, str] = Field(default_factory=dict)  # by name, a workspace or review files. Empty: this workspace
    label: Kind | None = None
    labels: dict[str, Kind] = Field(default_factory=dict)  # by data set
    least_votes: int = Field(default=3, ge=1)
    threshold: int | None = Field(default=None, ge=1)
    helpful_above: float | None = Field(default=None, ge=0, lt=1)
    categories: list[str] = Field(default_factory=list)
    largest: int | None = Field(default=None, ge=0)
    without: list[Literal["han", "bert"]] = Field(default_factory=list)
    encoder: str = ENCODER
    bert_reviews: int = Field(default=4000, ge=200)
    most_reviews: int = Field(default=40_000, ge=500)
    lexicons: dict[Literal["inquirer", "nrc", "mpqa"], str] = Field(default_factory=dict)

    @property
    def largest_categories(self) -> int:
        """How many of the largest categories to add. By default, a study of one data set compares its categories."""
        usual = 0 if self.categories or len(self.data) > 1 else 3
        return usual if self.largest is None else self.largest

    def kind_for(self, data: str) -> Kind | None:
        """Returns a data set's kind of label, or None to let the data decide.

        --threshold or --helpful-above, given alone, implies the kind of label that it applies to.
        """
        implied: Kind | None = None
        if self.threshold is not None and self.helpful_above is None:
            implied = "threshold"
        elif self.helpful_above is not None and self.threshold is None:
            implied = "ratio"
        return self.labels.get(data, self.label) or implied

    def labelling(self, kind: Kind) -> Labelling:
        return Labelling(kind, self.least_votes, self.threshold, self.helpful_above)

    def require_known_data(self) -> None:
        if unknown := sorted(self.labels.keys() - (self.data or [OWN_DATA])):
            raise UserError(f"--label names the data set {unknown[0]!r}. Name it with --data NAME=PATH too.")


def checked_plan(labels: list[str], **wishes: Any) -> StudyPlan:
    """Builds a plan from the command's options, where None means the default. Errors name the option."""
    kinds = {}
    for label in labels:
        name, _, kind = label.rpartition("=")
        kinds[name] = kind
    wishes["label"] = kinds.pop("", None)  # A label without NAME= applies to every data set.
    wishes["labels"] = kinds
    encoder = wishes.get("encoder")
    if encoder and Path(encoder).is_dir():
        wishes["encoder"] = str(Path(encoder).absolute())
    try:
        plan = StudyPlan(**{key: value for key, value in wishes.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        option = OPTIONS.get(key, key.replace("_", "-"))
        wanted = "Use letters, digits, dots and dashes" if key == "name" else problem["msg"]
        raise UserError(f"--{option} does not take {problem['input']!r}. {wanted}.") from error
    plan.require_known_data()
    return plan
