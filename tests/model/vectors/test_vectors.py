import gzip
import sys

import fasttext
import numpy as np
import pyarrow as pa
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from model.errors import UserError
from model.vectors.files import read_vectors
from model.vectors.settings import EmbeddingSettings
from model.vectors.table import WordVectors
from model.vectors.trained import train_vectors
from tests.fuzz.samples import vector_files
from tests.topical_reviews import topical_rows
from tests.toy_encoder import toy_reader

TEXTS = [["the", "kettle", "boils", "water"], ["the", "crème", "melts"], ["water", "boils", "fast"]] * 20
GLOVE = "the 1 2\n. . . 3 4\nKettle 5 6\nThe 7 8\n"


def lookup(table, *words):
    return table.lookup(pa.array(words))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE.encode()),
        ("windows.txt", GLOVE.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n"),
        ("glove.txt.gz", gzip.compress(GLOVE.encode(), mtime=0)),
        ("word2vec.vec", b"4 2\n" + GLOVE.replace("\n", " \n").encode()),
    ],
    ids=["glove", "windows", "gzip", "header"],
)
def test_text_files(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    found = lookup(read_vectors(tmp_path / name), "the", ". . .", "kettle", "unknown")
    assert found.tolist() == [[1, 2], [3, 4], [5, 6], [0, 0]]


def test_word2vec_binary(tmp_path):
    table = KeyedVectors(2)
    table.add_vectors(["lid", "cord"], np.array([[1, 2], [3, 4]], np.float32))
    table.save_word2vec_format(str(tmp_path / "w.bin"), binary=True)
    assert lookup(read_vectors(tmp_path / "w.bin"), "cord").tolist() == [[3, 4]]


@pytest.fixture
def fasttext_file(tmp_path):
    model = FastText(TEXTS, vector_size=8, min_count=1, bucket=500, workers=1)
    save_facebook_model(model, str(tmp_path / "model.bin"))
    return tmp_path / "model.bin"


def test_a_saved_fasttext_table_equals_the_library_for_known_and_new_words(tmp_path, fasttext_file):
    read_vectors(fasttext_file).save(tmp_path)
    words = ["kettle", "crème", "kettles", "brûlée", "好"]
    library = fasttext.load_model(str(fasttext_file))
    expected = np.array([library.get_word_vector(word) for word in words])
    assert np.abs(expected).max(1).min() > 0.005
    np.testing.assert_allclose(lookup(WordVectors.load(tmp_path), *words), expected, atol=1e-4)


def test_fasttext_files_name_their_extra(fasttext_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "fasttext", None)
    with pytest.raises(UserError, match="pip install fasttext"):
        read_vectors(fasttext_file)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a 1 2\nb 1\n", "line 2"),
        ("", "no vectors"),
        ("just some prose\n", "line 1 has a value that is not a number"),
        ("a nan 1\n", "finite"),
    ],
)
def test_bad_files_name_the_cause_and_the_setting(tmp_path, content, cause):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(UserError, match=rf"{cause}.*embedding\.path"):
        read_vectors(tmp_path / "v.txt")


FASTTEXT = vector_files()["fasttext.bin"]
DAMAGED = {
    "cut in a word.bin": (FASTTEXT[:94], "cut short"),
    "cut in a matrix.bin": (FASTTEXT[:-1], "cut short"),
    "no buckets.bin": (FASTTEXT[:40] + bytes(4) + FASTTEXT[44:], "damaged"),
    "unknown loss.bin": (FASTTEXT[:32] + bytes(4) + FASTTEXT[36:], "damaged"),
    "promises too much.bin": (b"1000000000 2\nlid 12345678", "cut short"),
    "huge size.vec": (b"1 " + b"9" * 30 + b"\nlid 1 2\n", "finite"),
    "packed.txt.gz": (gzip.compress(b"", mtime=0)[:10] + b"\xff" * 9, "decompressing"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused_before_a_library_trusts_it(tmp_path, name):
    content, cause = DAMAGED[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_vectors(tmp_path / name)


def test_trained_vectors_repeat_and_give_a_new_word_a_vector_near_its_kin():
    settings = EmbeddingSettings(size=64, subword_buckets=1000)
    first, again = (train_vectors(lambda: iter(TEXTS), settings) for _ in range(2))
    np.testing.assert_array_equal(first.vectors, again.vectors)
    new, kin, stranger = lookup(first, "kettles", "kettle", "melts").astype(float)
    assert np.corrcoef(new, kin)[0, 1] > np.corrcoef(new, stranger)[0, 1] + 0.3


def test_too_little_text_is_a_clear_error():
    with pytest.raises(UserError, match=r"embedding\.min_count"):
        train_vectors(lambda: iter([["one", "each"]]), EmbeddingSettings())


def test_the_readers_vectors_serve_a_network_after_they_are_stored(tmp_path):
    reader = toy_reader([row["text"] for row in topical_rows(100)])
    WordVectors.of_reader(reader).save(tmp_path)
    words = ["price", "sound", "unheardofword", "!"]
    found = lookup(WordVectors.load(tmp_path), *words)
    pieces = reader.tokens_of(pa.array(words)).to_pylist()
    np.testing.assert_allclose(found, [reader.table[own].sum(0) / len(own) ** 0.5 for own in pieces], atol=1e-2)
    assert not np.allclose(found[0], found[1], atol=1e-2)
