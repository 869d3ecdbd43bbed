"""The neural rankers on a Hugging Face encoder. A model keeps its own copy, so scoring needs no hub."""

from pathlib import Path
from typing import Any

from model.networks.encoder import Encoder
from model.networks.with_encoder import BertCls, PremiseBert
from model.rankers.interface import Design
from model.rankers.networks import NetworkRanker


class EncoderRanker(NetworkRanker):
    @classmethod
    def new_parts(cls, design: Design) -> list[Any]:
        return [Encoder.pretrained(design.encoder)]

    @classmethod
    def stored_parts(cls, folder: Path) -> list[Any]:
        return [Encoder.unweighted(folder)]


class PremiseBertRanker(EncoderRanker):
    kind = PremiseBert


class BertClsRanker(EncoderRanker):
    kind = BertCls
