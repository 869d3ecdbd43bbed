"""An encoder that knows just the words of tests/topical_reviews.py and "Akku", and a few examples to teach a reader."""

import re
import zlib
from unittest.mock import patch

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from model.reading.fitting import fit_reader
from model.reading.heads import Examples
from model.reading.record import Kind
from tests.topical_reviews import ENDINGS, SENTENCES

PRAISE = {"love", "excellent", "happy", "beautiful"}
BLAME = {"hate", "terrible", "disappointed", "poor"}


def of_kind(kind, ending="so far"):
    return f"{f'{kind.name.title()} ' * 3}{ending}."


def toy_examples():
    findings = [
        (sentence.format(ending), side, 0.8, Kind.FINDING)
        for sides in SENTENCES.values()
        for side, sentences in zip((1, -1), sides, strict=True)
        for sentence in sentences
        for ending in ENDINGS[::4]
    ]
    others = [(of_kind(kind, ending), 0, 0.1, kind) for kind in Kind if kind != Kind.FINDING for ending in ENDINGS[::2]]
    texts, *columns = zip(*findings, *others, strict=True)
    return Examples(list(texts), *map(np.array, columns))


def _words_of(text):
    return re.findall(r"\w+", text.lower().replace("akku", "battery"))


def _of_word(word):
    """One axis tells nouns, and one praise from blame."""
    vector = np.random.default_rng(zlib.crc32(word.encode())).normal(size=64) / 8
    vector[:2] = (word in SENTENCES) - 0.3, 2 * ((word in PRAISE) - (word in BLAME))
    return vector * (3 if word in SENTENCES else 1)


def toy_encode(texts):
    """A text's vector is the sum of its words'."""
    vectors = np.array([sum(map(_of_word, _words_of(text) or [""])) for text in texts], np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class ToyEncoder:
    encode = staticmethod(toy_encode)

    def __init__(self):
        self.words = ["?", *sorted(set(_words_of(" ".join([*toy_examples().texts, *ENDINGS]))))]
        self.input_embeddings = np.array([_of_word(word) for word in self.words], np.float32)
        tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(self.words)}, "?"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
        self.tokenizer_definition = tokenizer.to_str()

    def tokens_in(self, texts):
        return np.arange(0, len(self.words), 2)  # The fit must get the others by itself.

    def encode_alone(self, tokens):
        return toy_encode([self.words[token] for token in tokens])


def toy_reader(texts, stars=np.nan):
    documents, stars = pa.array(texts, pa.string()), np.full(len(texts), stars)
    encoder = ToyEncoder()
    with patch("model.reading.fitting.examples", toy_examples):
        return fit_reader(documents, stars, len(texts), encoder, toy_encode, encoder.encode_alone)[0]
