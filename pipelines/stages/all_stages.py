"""The list of stages. `premise status`, `premise clean` and the repair of damaged shards go through it."""

from typing import Any

from pipelines.stages.embed import Embed
from pipelines.stages.regions import DetectRegions
from pipelines.stages.score import Score
from pipelines.stages.sketches import Sketch
from pipelines.stages.stage import Stage
from pipelines.stages.tokens import Tokenize

# A stage comes after those whose output it reads.
STAGES: list[type[Stage[Any]]] = [
    Tokenize,
    Embed,
    DetectRegions,
    Score,
    Sketch,
]
