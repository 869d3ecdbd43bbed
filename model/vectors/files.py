"""Word vectors from the user's file: GloVe or word2vec text, word2vec binary, or fastText .bin."""

import gzip
import itertools
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.errors import UserError
from model.progress import Progress
from model.vectors.table import WordVectors

FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def read_vectors(path: Path) -> WordVectors:
    try:
        with path.open("rb") as file:
            is_fasttext = file.read(4) == FASTTEXT_MAGIC
        if is_fasttext:
            table = _fasttext(path)
        elif ".bin" in path.suffixes:
            table = _word2vec_binary(path)
        else:
            table = _text(path)
        if not np.isfinite(table.vectors).all():
            raise ValueError("some values are not finite in half precision")
    except (OSError, ValueError, EOFError) as error:
        raise UserError(
            f"Cannot read word vectors from {path}: {error}. Set embedding.path to a GloVe or word2vec file "
            "or an unpacked fastText .bin, or leave it out to train vectors on your own text."
        ) from error
    return table


def _whole_words(words: list[str], vectors: np.ndarray) -> WordVectors:
    return WordVectors(pa.array(words, pa.string()), vectors, vectors[:0])


def _text(path: Path) -> WordVectors:
    """Parses GloVe or word2vec text. gensim refuses GloVe 840B, some of whose tokens hold spaces."""
    opener = gzip.open if path.suffix == ".gz" else open
    words = []
    vectors = bytearray()
    progress = Progress(f"embed: reading {path.name}", "words")
    with opener(path, "rt", encoding="utf-8-sig", newline="\n") as file:
        first = file.readline()
        fields = first.rstrip().split(" ")
        has_header = len(fields) == 2 and all(field.isdigit() for field in fields)
        size = int(fields[1]) if has_header else len(fields) - 1
        lines = file if has_header else itertools.chain([first], file)
        for number, line in enumerate(lines, start=2 if has_header else 1):
            if not line.strip():
                continue
            word, *values = line.rstrip().rsplit(" ", size)
            if not values or len(values) != size:
                raise ValueError(f"line {number} is not a word followed by {size or 'some'} numbers")
            words.append(word)
            vectors += np.array(values, np.float32).astype(np.float16).tobytes()
            progress.reach(len(words))
    if not words:
        raise ValueError("it holds no vectors")
    return _whole_words(words, np.frombuffer(vectors, np.float16).reshape(-1, size))


def _word2vec_binary(path: Path) -> WordVectors:
    from gensim.models import KeyedVectors

    table = KeyedVectors.load_word2vec_format(str(path), binary=True, datatype=np.float16)
    return _whole_words(table.index_to_key, table.vectors)


def _fasttext(path: Path) -> WordVectors:
    try:
        import fasttext
    except ImportError as error:
        raise UserError(
            f"{path} is a fastText model, which needs the fasttext package: run `pip install fasttext`."
        ) from error
    model = fasttext.load_model(str(path))
    words = model.get_words(on_unicode_error="replace")
    vectors = np.empty((len(words), model.get_dimension()), np.float16)
    progress = Progress(f"embed: reading {path.name}", "words", len(words))
    for row, word in enumerate(words):
        vectors[row] = model.get_word_vector(word)
        progress.reach(row)
    arguments = model.f.getArgs()
    subwords = model.get_input_matrix()[len(words) :].astype(np.float16)
    return WordVectors(pa.array(words, pa.string()), vectors, subwords, arguments.minn, arguments.maxn)
