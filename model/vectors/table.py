"""One frozen table for every source of word vectors, so a model needs neither the file nor its library."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from model.reading.reader import Reader, token_cutter
from model.reading.word_vectors import summed
from model.text.by_word import ByWord

TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class WordVectors:
    words: pa.Array
    vectors: np.ndarray  # [words, size], fp16
    subwords: np.ndarray  # [hash buckets, size], fp16; no rows for GloVe and word2vec
    min_n: int = 0
    max_n: int = 0
    tokenizer: str | None = None  # the definition of an encoder's, if `subwords` has a row for each of its tokens

    @classmethod
    def of_reader(cls, reader: Reader) -> Self:
        return cls(
            pa.array([], pa.string()), reader.table[:0], reader.table, tokenizer=reader.tokenizer.tobytes().decode()
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Loads a table with its matrices memory-mapped, so that workers share one copy of its gigabytes."""
        return cls(
            pq.read_table(folder / "words.parquet")["word"].combine_chunks(),
            np.load(folder / "vectors.npy", mmap_mode="r"),
            np.load(folder / "subwords.npy", mmap_mode="r"),
            **json.loads((folder / "subwords.json").read_text()),
            tokenizer=(folder / TOKENIZER).read_bytes().decode() if (folder / TOKENIZER).exists() else None,
        )

    def save(self, folder: Path) -> None:
        pq.write_table(pa.table({"word": self.words}), folder / "words.parquet", compression="zstd")
        np.save(folder / "vectors.npy", self.vectors)
        np.save(folder / "subwords.npy", self.subwords)
        (folder / "subwords.json").write_text(json.dumps({"min_n": self.min_n, "max_n": self.max_n}))
        if self.tokenizer:
            (folder / TOKENIZER).write_bytes(self.tokenizer.encode())

    @cached_property
    def _pieces_of(self) -> ByWord:
        return token_cutter(self.tokenizer or "")

    def lookup(self, tokens: pa.Array) -> np.ndarray:
        """Returns [tokens, size]. An unknown token gets the mean of its n-grams' vectors, or zeros without subwords."""
        if self.tokenizer:
            return summed(self._pieces_of(tokens), self.subwords).astype(np.float16)
        # Tokens are lower case, and some tables know a word only with capitals.
        rows = pc.coalesce(pc.index_in(tokens, self.words), pc.index_in(tokens, pc.utf8_lower(self.words)))
        known = rows.is_valid().to_numpy(zero_copy_only=False)
        found = np.zeros((len(tokens), self.vectors.shape[1]), np.float16)
        found[known] = self.vectors[rows.drop_null().to_numpy()]
        if len(self.subwords) and not known.all():
            from gensim.models.fasttext import ft_ngram_hashes

            for row, token in zip(np.flatnonzero(~known), tokens.filter(~known).to_pylist(), strict=True):
                if ngrams := ft_ngram_hashes(token, self.min_n, self.max_n, len(self.subwords)):
                    found[row] = self.subwords[ngrams].mean(0, dtype=np.float32)
        return found
