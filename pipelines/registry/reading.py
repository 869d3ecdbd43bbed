"""The reader that a model keeps in its folder reading/: word vectors, distilled from the sentence encoder."""

from dataclasses import fields
from pathlib import Path
from typing import Self

from model.encoders.settings import FrozenEncoderSettings
from model.keys import fingerprint, key_of
from model.reading.reader import Reader
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.fitted import FitCard, Fitted
from pipelines.registry.models import READING

FORMAT = 1
ARRAYS = [field.name for field in fields(Reader)]


class ReadingCard(FitCard):
    """The content of reading.json."""

    format: int = FORMAT
    encoder: str  # the id of the encoder that it was distilled from
    tokenizer: str  # a hash
    share: float  # of the passages that the encoder reads, unless encoders.share is greater

    @property
    def facts(self) -> object:
        return self.encoder, self.tokenizer, self.share


class StoredReader(Fitted[ReadingCard]):
    name = READING
    card_type = ReadingCard

    @classmethod
    def write(cls, parent: Path, reader: Reader, encoder: str, share: float, catalogue: Catalogue) -> Self:
        tokenizer = fingerprint(key_of(reader.tokenizer.tobytes()).hex())
        card = ReadingCard(
            encoder=encoder, tokenizer=tokenizer, share=share, catalogue=catalogue.id, reviews=catalogue.size
        )
        return cls.written(parent, card, {name: getattr(reader, name) for name in ARRAYS}, catalogue)

    def share_with(self, settings: FrozenEncoderSettings) -> float:
        """Returns the share of the passages that the encoder reads."""
        return max(self.card.share, float(settings.share))

    def load(self) -> Reader:
        arrays = self.arrays()
        return Reader(*(arrays[name] for name in ARRAYS))
