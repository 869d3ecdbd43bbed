import pyarrow as pa
import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from model.reading.reader import token_cutter
from tests.invented_reviews import REVIEWS

TEXTS = [text for texts in REVIEWS.values() for text in texts]
PASSAGES = [*TEXTS, "电池很好，不错 ok", "It isn't  loud (at all)...", "👍", "", "lid " * 100]


def unigram():
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    return tokenizer, trainers.UnigramTrainer(vocab_size=300, special_tokens=["?"], unk_token="?", show_progress=False)


def word_piece():
    tokenizer = Tokenizer(models.WordPiece(unk_token="?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    return tokenizer, trainers.WordPieceTrainer(vocab_size=300, special_tokens=["?"], show_progress=False)


@pytest.mark.parametrize("kind", [unigram, word_piece])
def test_word_by_word_gives_the_tokens_of_the_whole_passage_even_after_forgetting(kind, monkeypatch):
    monkeypatch.setattr("model.text.by_word.MOST_KNOWN_WORDS", 100)
    tokenizer, trainer = kind()
    tokenizer.train_from_iterator(TEXTS, trainer)
    expected = [tokenizer.encode(passage).ids for passage in PASSAGES]
    tokenizer.enable_truncation(2)
    tokenizer.enable_padding()
    tokens_of = token_cutter(tokenizer.to_str())
    for start in (len(TEXTS), 0, 3, len(PASSAGES)):
        assert tokens_of(pa.array(PASSAGES)[start:]).to_pylist() == expected[start:]
