"""The pretrained text encoder of premise-bert and bert-cls."""

from dataclasses import dataclass

from model.bounds import at_least


@dataclass(frozen=True)
class EncoderSettings:
    name: str = "google-bert/bert-base-uncased"  # a Hugging Face name or a folder
    learning_rate: float = 1e-5

    def __post_init__(self) -> None:
        at_least(0, self, "learning_rate")
