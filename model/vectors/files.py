"""Word vectors from the user's file: GloVe or word2vec text, word2vec binary, or fastText .bin."""

import gzip
import itertools
import mmap
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.errors import UserError
from model.progress import Progress
from model.vectors.table import WordVectors

FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
# The settings that matter here are the dimension, the model's kind, the buckets and the lengths of n-grams.
FASTTEXT_HEADER = struct.Struct("<8xi24x4i12x3i8xq")
WORD_END = struct.Struct("<xqb")  # its count, and 1 for a label
MATRIX = struct.Struct("<?2q")  # whether it is quantized, its rows and its columns
SUPERVISED = 3
LONGEST_NGRAM = 100
# The library's tree of words takes this count for infinity.
ENDLESS_COUNT = 10**15
DAMAGED = "it is cut short or damaged"


@np.errstate(over="ignore")  # A value that overflows is reported below.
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
    except (OSError, ValueError, EOFError, zlib.error) as error:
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
        has_header = len(fields) == 2 and all(field.isdecimal() and len(field) < 19 for field in fields)
        size = int(fields[1]) if has_header else len(fields) - 1
        lines = file if has_header else itertools.chain([first], file)
        for number, line in enumerate(lines, start=2 if has_header else 1):
            if not line.strip():
                continue
            word, *values = line.rstrip().rsplit(" ", size)
            if not values or len(values) != size:
                raise ValueError(f"line {number} is not a word followed by {size or 'some'} numbers")
            words.append(word)
            try:
                vectors += np.array(values, np.float32).astype(np.float16).tobytes()
            except ValueError:
                raise ValueError(f"line {number} has a value that is not a number") from None
            progress.reach(len(words))
    if not words:
        raise ValueError("it holds no vectors")
    return _whole_words(words, np.frombuffer(vectors, np.float16).reshape(-1, size))


def _word2vec_binary(path: Path) -> WordVectors:
    from gensim import utils
    from gensim.models import KeyedVectors

    # gensim takes memory for all that the first line promises, before it reads any of it.
    with utils.open(str(path), "rb") as file:
        header = re.fullmatch(rb"\s*([1-9]\d{0,9})\s+([1-9]\d{0,5})\s*", file.readline(100))
        if not header:
            raise ValueError("its first line is not a count of words and their size")
        file.seek(4 * int(header[1]) * int(header[2]))
        _require(bool(file.read(1)))
    table = KeyedVectors.load_word2vec_format(str(path), binary=True, datatype=np.float16)
    return _whole_words(table.index_to_key, table.vectors)


def _fasttext(path: Path) -> WordVectors:
    try:
        import fasttext
    except ImportError as error:
        raise UserError(
            f"{path} is a fastText model, which needs the fasttext package: run `pip install fasttext`."
        ) from error
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        _check_fasttext(content)
    try:
        model = fasttext.load_model(str(path))
    except RuntimeError as error:  # It names a loss that the library does not know.
        raise ValueError(DAMAGED) from error
    words = model.get_words(on_unicode_error="replace")
    vectors = np.empty((len(words), model.get_dimension()), np.float16)
    progress = Progress(f"embed: reading {path.name}", "words", len(words))
    for row, word in enumerate(words):
        vectors[row] = model.get_word_vector(word)
        progress.reach(row)
    arguments = model.f.getArgs()
    subwords = model.get_input_matrix()[len(words) :].astype(np.float16)
    return WordVectors(pa.array(words, pa.string()), vectors, subwords, arguments.minn, arguments.maxn)


def _check_fasttext(content: mmap.mmap) -> None:
    """The library trusts every count, and reads on past the end of a file until memory runs out."""
    _require(len(content) >= FASTTEXT_HEADER.size)
    size, kind, buckets, min_n, max_n, entries, words, labels, pruned = FASTTEXT_HEADER.unpack_from(content)
    _require(size > 0 and words > 0 and labels >= 0 and entries == words + labels)
    _require(0 <= min_n <= LONGEST_NGRAM and 0 <= max_n <= LONGEST_NGRAM and buckets >= (1 if max_n else 0))
    place = FASTTEXT_HEADER.size
    for number in range(entries):
        place = content.find(b"\0", place)
        _require(0 <= place <= len(content) - WORD_END.size - MATRIX.size)
        count, is_label = WORD_END.unpack_from(content, place)
        _require(0 < count < ENDLESS_COUNT and is_label == (number >= words))
        place += WORD_END.size
    if pruned >= 0 or MATRIX.unpack_from(content, place)[0]:
        raise ValueError("it is quantized or damaged")
    for rows in (words + buckets, labels if kind == SUPERVISED else words):
        _require(place + MATRIX.size <= len(content))
        _require(rows > 0 and MATRIX.unpack_from(content, place)[1:] == (rows, size))
        place += MATRIX.size + 4 * rows * size
        _require(place <= len(content))


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError(DAMAGED)
