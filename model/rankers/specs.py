"""The rankers by name, and what each needs."""

import pkgutil
from typing import Literal, NamedTuple

from model.rankers.interface import Ranker

RankerName = Literal[
    "premise-plus", "premise", "premise-bert", "lambdamart", "fusion", "gru", "bert-cls", "length", "random"
]


class RankerSpec(NamedTuple):
    where: str
    # The tables of the settings that shape it. `text` also means that it reads tokens, `embedding` word vectors,
    # and `photos` regions.
    tables: frozenset[str] = frozenset()
    learns_from_unvoted: bool = False
    holds_all_reviews: bool = False  # in memory while it trains, so that training.max_reviews bounds them
    reads_stars: bool = False  # in a last step

    @property
    def learns(self) -> bool:
        return bool(self.tables)

    @property
    def ranker(self) -> type[Ranker]:
        """Imported on demand, so that ranking by length never loads torch."""
        return pkgutil.resolve_name(f"model.rankers.{self.where}")


_TREES = frozenset({"labels", "training"})
_ON_VECTORS = _TREES | {"text", "network", "embedding"}
_ON_ENCODER = _TREES | {"text", "network", "encoder"}

RANKERS: dict[str, RankerSpec] = {
    "premise-plus": RankerSpec("plus:PlusRanker", _ON_VECTORS | {"photos", "plus"}, True, True, True),
    "premise": RankerSpec("networks:PremiseRanker", _ON_VECTORS | {"photos"}),
    "premise-bert": RankerSpec("encoders:PremiseBertRanker", _ON_ENCODER | {"photos"}),
    "lambdamart": RankerSpec("lambdamart:LambdaMartRanker", _TREES, holds_all_reviews=True, reads_stars=True),
    "fusion": RankerSpec("networks:FusionRanker", _ON_VECTORS | {"photos"}),
    "gru": RankerSpec("networks:GruRanker", _ON_VECTORS),
    "bert-cls": RankerSpec("encoders:BertClsRanker", _ON_ENCODER),
    "length": RankerSpec("fixed:LengthRanker"),
    "random": RankerSpec("fixed:RandomRanker"),
}
