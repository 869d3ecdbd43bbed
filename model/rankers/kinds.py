"""The rankers by name, and what each needs."""

import pkgutil
from typing import Literal, NamedTuple

from model.rankers.interface import Ranker

RankerName = Literal[
    "premise-plus", "premise", "premise-bert", "lambdamart", "fusion", "gru", "bert-cls", "length", "random"
]


class Kind(NamedTuple):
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

KINDS: dict[str, Kind] = {
    "premise-plus": Kind("plus:PlusRanker", _ON_VECTORS | {"photos", "plus"}, True, True, True),
    "premise": Kind("networks:PremiseRanker", _ON_VECTORS | {"photos"}),
    "premise-bert": Kind("encoders:PremiseBertRanker", _ON_ENCODER | {"photos"}),
    "lambdamart": Kind("lambdamart:LambdaMartRanker", _TREES, holds_all_reviews=True, reads_stars=True),
    "fusion": Kind("networks:FusionRanker", _ON_VECTORS | {"photos"}),
    "gru": Kind("networks:GruRanker", _ON_VECTORS),
    "bert-cls": Kind("encoders:BertClsRanker", _ON_ENCODER),
    "length": Kind("fixed:LengthRanker"),
    "random": Kind("fixed:RandomRanker"),
}
