import numpy as np
import pyarrow as pa
import pytest

from model.topics.vocabulary import Vocabulary
from model.topics.words import Words


def words_of(*passages):
    words = Words.of(pa.array(passages))
    return words, words.distinct.take(words.numbers).to_pylist()


@pytest.mark.parametrize(
    ("passage", "expected"),
    [
        ("这个电池很好，价格便宜", {"电池", "价格", "便宜"}),
        ("バッテリーの持ちが良くて価格も安い。", {"バッテリー", "価格"}),
        ("คุณภาพดีมากราคาไม่แพง", {"คุณภาพ", "ราคา", "แพง"}),
        ("배터리가 좋아요", {"배터리"}),
        ("बैटरी बहुत अच्छी है", {"बैटरी", "अच्छी"}),
        ("The Lid’s hinge isn’t l'autonomie", {"lid", "isn't", "autonomie"}),
    ],
)
def test_words_are_whole_in_every_script(passage, expected):
    assert expected <= set(words_of(passage)[1])


def test_a_negation_does_not_reach_the_next_passage():
    words, written = words_of("It is not pricey", "Never again", "Pricey")
    assert words.are_negated()[np.array(written) == "pricey"].tolist() == [True, False]


def test_a_negation_at_the_end_of_a_lone_passage_does_not_reach_its_start():
    assert words_of("Pricey but not bad")[0].are_negated().tolist() == [False, False, False, True]
    assert words_of("Free but pricey")[0].are_negated().tolist() == [False, True, True]
    assert words_of("Proof it leaks")[0].are_negated().tolist() == [False, False, False]


def test_a_pair_takes_the_place_of_its_words_unless_a_mark_or_an_end_parts_them():
    vocabulary = Vocabulary(pa.array(["ice", "cream"]), np.array([1]))
    uses = vocabulary.uses_in(words_of("Fine ice cream", "Ice, cream and more ice", "Cream")[0])
    assert [vocabulary.terms[term] for term in uses.terms] == ["ice cream", "ice", "cream", "ice", "cream"]
