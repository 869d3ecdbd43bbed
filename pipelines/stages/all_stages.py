"""The list of stages. `premise status`, `premise clean` and the repair of damaged shards go through it."""

from typing import Any

from pipelines.stages.embed import Embed
from pipelines.stages.embed_words import EmbedWords
from pipelines.stages.photo_vectors import EncodePhotos
from pipelines.stages.regions import DetectRegions
from pipelines.stages.score import Score
from pipelines.stages.screen import Screen
from pipelines.stages.sketches import Sketch
from pipelines.stages.stage import Stage
from pipelines.stages.tokenize import Tokenize
from pipelines.stages.tokenize_words import TokenizeWords
from pipelines.stages.topics import AssignTopics

# A stage comes after those whose output it reads.
STAGES: list[type[Stage[Any]]] = [
    Screen,
    Tokenize,
    Embed,
    TokenizeWords,
    EmbedWords,
    DetectRegions,
    Score,
    EncodePhotos,
    AssignTopics,
    Sketch,
]
