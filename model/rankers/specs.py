"""The rankers by name, and what each one needs."""

import pkgutil
from dataclasses import dataclass, replace
from typing import Literal

from model.rankers.interface import Ranker

RankerName = Literal[
    "premise-plus",
    "premise-zero",
    "premise",
    "premise-bert",
    "lambdamart",
    "sse-cross",
    "dr-net",
    "mcr",
    "sancl",
    "cmcr",
    "gbdt",
    "fusion",
    "gru",
    "bert-cls",
    "length",
    "random",
]


@dataclass(frozen=True)
class RankerSpec:
    class_path: str  # MODULE:CLASS, under model.rankers
    tables: frozenset[str] = frozenset()  # the tables of the settings that shape its model
    stages: frozenset[str] = frozenset()  # the stages whose output it reads
    unread: frozenset[str] = frozenset()  # the settings in `tables` that it never reads, as TABLE.KEY
    is_checked: bool = True  # Its pages are checked for junk.
    needs_labels: bool = False  # it is trained on votes
    learns_from_unvoted: bool = False
    holds_all_reviews: bool = False  # in memory while it trains, so training.max_reviews limits them
    reads_stars: bool = False

    @property
    def ranker(self) -> type[Ranker]:
        """The ranker's class. It is imported on demand, so that ranking by length never loads torch."""
        return pkgutil.resolve_name(f"model.rankers.{self.class_path}")

    @property
    def swept_tables(self) -> frozenset[str]:
        """The tables that change its scores. [encoders] does so without asking for another model."""
        return self.tables | {"encoders"} if "screen" in self.stages else self.tables

    def reads(self, table: str, key: str) -> bool:
        """Tells whether that setting shapes its model, so that a change to it asks for a training."""
        return table in self.tables and f"{table}.{key}" not in self.unread


_TRAINING = frozenset({"labels", "training"})
_ON_VECTORS = _TRAINING | {"text", "network", "embedding"}
_ON_ENCODER = _TRAINING | {"text", "network", "encoder"}

_CONTENTS = frozenset({"screen"})
_TOKENS = frozenset({"tokenize"})
_WORDS = _TOKENS | {"embed"}


def _keys(table: str, keys: str) -> frozenset[str]:
    return frozenset(f"{table}.{key}" for key in keys.split())


_GRADIENT_DESCENT = _keys(
    "training", "learning_rate batch_products negatives blank_products max_steps dev_every patience"
)
_DETECTION = _keys("photos", "detector weights size min_regions max_regions min_confidence")
_UNREAD_BY_PREMISE = _keys("training", "max_reviews")
_UNREAD_BY_BERT = _UNREAD_BY_PREMISE | _keys("network", "precision")
_UNREAD_BY_BASELINES = _UNREAD_BY_BERT | _keys("network", "top_k cluster_size lloyd_steps scales photo_size")


def _network(
    class_path: str, tables: frozenset[str], stages: frozenset[str], unread: frozenset[str] = _UNREAD_BY_BASELINES
) -> RankerSpec:
    return RankerSpec(class_path, tables, stages, unread, needs_labels=True)


def _on_words_and_regions(class_path: str, unread: frozenset[str] = _UNREAD_BY_BASELINES) -> RankerSpec:
    return _network(class_path, _ON_VECTORS | {"photos"}, _WORDS | {"regions"}, unread)


RANKERS: dict[str, RankerSpec] = {
    "premise-plus": RankerSpec(
        "plus:PlusRanker",
        tables=_TRAINING | {"photos", "plus", "signals"},
        stages=_CONTENTS,
        unread=_GRADIENT_DESCENT | _DETECTION,
        needs_labels=True,
        learns_from_unvoted=True,
        holds_all_reviews=True,
        reads_stars=True,
    ),
    "premise-zero": RankerSpec("zero:ZeroRanker", stages=_CONTENTS),
    "premise": _on_words_and_regions("networks:PremiseRanker", _UNREAD_BY_PREMISE),
    "premise-bert": _network(
        "bert:PremiseBertRanker", _ON_ENCODER | {"photos"}, _TOKENS | {"regions"}, _UNREAD_BY_BERT
    ),
    "lambdamart": RankerSpec(
        "lambdamart:LambdaMartRanker",
        _TRAINING | {"signals"},
        unread=_GRADIENT_DESCENT,
        needs_labels=True,
        learns_from_unvoted=True,
        holds_all_reviews=True,
        reads_stars=True,
    ),
    "sse-cross": _on_words_and_regions("paper_baselines:SseCrossRanker"),
    "dr-net": _on_words_and_regions("paper_baselines:DrNetRanker"),
    "mcr": _on_words_and_regions("paper_baselines:McrRanker"),
    "sancl": _on_words_and_regions("paper_baselines:SanclRanker"),
    "cmcr": _on_words_and_regions("paper_baselines:CmcrRanker"),
    "gbdt": _on_words_and_regions("paper_baselines:GbdtRanker"),
    "fusion": _on_words_and_regions("networks:FusionRanker"),
    "gru": _network("networks:GruRanker", _ON_VECTORS, _WORDS),
    "bert-cls": _network("bert:BertClsRanker", _ON_ENCODER, _TOKENS),
    "length": RankerSpec("fixed:LengthRanker", is_checked=False),
    "random": RankerSpec("fixed:RandomRanker", is_checked=False),
}


def older_plus(is_screened: bool) -> RankerSpec:
    """What a stored premise-plus needs if it reads word vectors. See older_plus.py."""
    stages = _WORDS | {"regions"} | (_CONTENTS if is_screened else set())
    return replace(RANKERS["premise-plus"], class_path="older_plus:OlderPlusRanker", stages=stages)
