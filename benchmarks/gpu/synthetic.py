"""Synthetic inputs, and models with seeded weights. These have the published models' layers, and understand nothing."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
import transformers
from PIL import Image

from model.examples import Documents, Sample, build_examples
from model.keys import KEY, key_of
from model.reading.heads import examples
from model.text.model_tokens import TextSettings, tokenized
from pipelines.demo.synthetic import write_catalogue

WORD_SIZE, REGION_SIZE, REGIONS = 160, 2048, 10
PHOTO_SHAPES = (1024, 768), (768, 1024)


@dataclass(frozen=True)
class Size:
    products: int
    photos: int
    steps: int
    width: int  # of both encoders
    layers: int  # of each encoder, and of DETR's two halves together
    backbone: str
    detected_pixels: int


FULL = Size(products=80, photos=16, steps=20, width=384, layers=12, backbone="resnet50", detected_pixels=320)
TINY = Size(products=3, photos=2, steps=2, width=16, layers=1, backbone="resnet10t", detected_pixels=64)


class Shop:
    """The demo's catalogue."""

    def __init__(self, folder: Path, size: Size) -> None:
        self.folder = folder
        self.size = size
        write_catalogue(folder, size.products)
        self.products, self.reviews = (
            list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))
            for name in ("products.csv", "reviews.csv")
        )
        self.texts = [review["text"] for review in self.reviews]

    def sample(self) -> Sample:
        """Words and regions get random vectors."""
        random = np.random.default_rng(0)
        texts = pa.array([*(product["description"] for product in self.products), *self.texts])
        photos = [[key_of(row["photos"].encode())] if row["photos"] else [] for row in (*self.products, *self.reviews)]
        documents = Documents(
            texts,
            pa.array(map(len, texts.to_pylist())),
            [key_of(text.encode()) for text in texts.to_pylist()],
            tokenized(texts, TextSettings()),
            pa.array(photos, pa.list_(KEY)),
        )

        def drawn(*shape: int) -> np.ndarray:
            return random.normal(size=shape).astype(np.float16)

        built = build_examples(
            documents,
            np.unique([review["product_id"] for review in self.reviews], return_inverse=True)[1],
            lambda words: drawn(len(words), WORD_SIZE),
            lambda keys: (np.full(len(keys), REGIONS), drawn(len(keys) * REGIONS, REGION_SIZE)),
        )
        votes = np.array([int(review["votes"]) for review in self.reviews])
        grades = np.log2(votes.clip(1)).astype(int).clip(max=4)
        return Sample(built, grades, votes, np.zeros((len(votes), 7)), np.full((len(votes), 2), 3))

    def photos(self) -> list[Path]:
        """Enlarged JPEGs with grain, so that decoding costs what it does for a customer's photo."""
        random, paths = np.random.default_rng(0), []
        for number, drawing in enumerate(sorted(self.folder.glob("photos/*"))[: self.size.photos]):
            pixels = np.asarray(Image.open(drawing).resize(PHOTO_SHAPES[number % 2]))
            grainy = (pixels + random.integers(-12, 12, pixels.shape, np.int16)).clip(0, 255).astype(np.uint8)
            paths.append(self.folder / f"{number}.jpg")
            Image.fromarray(grainy).save(paths[-1], quality=85)
        return paths


def write_sentence_encoder(shop: Shop) -> str:
    """Its vocabulary is only the words that it will read."""
    words = set(re.findall(r"\w+|\S", " ".join([*examples().texts, *shop.texts]).lower()))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    tokenizer = transformers.BertTokenizer({piece: number for number, piece in enumerate(pieces)}, strip_accents=False)
    config = transformers.BertConfig(vocab_size=len(pieces), intermediate_size=4 * shop.size.width, **_layers(shop, 32))
    torch.manual_seed(0)
    return _saved(shop.folder / "sentence-encoder", tokenizer, transformers.BertModel(config))


def write_photo_encoder(shop: Shop) -> str:
    config = transformers.Dinov2Config(patch_size=14, image_size=518, **_layers(shop, 64))
    torch.manual_seed(0)
    return _saved(shop.folder / "photo-encoder", transformers.BitImageProcessor(), transformers.Dinov2Model(config))


def write_detr(shop: Shop) -> str:
    half = max(1, shop.size.layers // 2)
    config = transformers.DetrConfig(
        backbone=shop.size.backbone,
        use_pretrained_backbone=False,
        encoder_layers=half,
        decoder_layers=half,
        num_labels=91,
    )
    torch.manual_seed(0)
    return _saved(shop.folder / "detr", transformers.DetrForObjectDetection(config))


def _layers(shop: Shop, head_size: int) -> dict[str, int]:
    width, layers = shop.size.width, shop.size.layers
    return {"hidden_size": width, "num_hidden_layers": layers, "num_attention_heads": max(1, width // head_size)}


def _saved(folder: Path, *parts: transformers.utils.PushToHubMixin) -> str:
    transformers.logging.disable_progress_bar()
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)
