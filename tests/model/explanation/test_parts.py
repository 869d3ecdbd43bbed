import numpy as np
import pytest

from model.explanation.parts import CHARACTERS_IN_ALL, parts_of
from model.explanation.scorer import Document, Scorer
from model.rankers.fixed import LengthRanker
from model.text.model_tokens import TextSettings


def test_a_huge_review_is_scored_by_what_is_read_and_its_parts_still_add_up(monkeypatch):
    read = []
    scores = Scorer.scores

    def watched(scorer, product, reviews, stars):
        read.extend(len(review.whole) for review in reviews)
        return scores(scorer, product, reviews, stars)

    monkeypatch.setattr(Scorer, "scores", watched)
    review = Document(None, "The lid leaks. " * 70_000)
    parts = parts_of(Scorer(LengthRanker(), TextSettings(), None), Document(None, "Kettle"), review, np.ones(2), None)
    assert parts.total == pytest.approx(len(review.text))
    assert sum(read) < CHARACTERS_IN_ALL


@pytest.mark.parametrize(
    "sentences",
    [
        ["很好用！", "电池不行？", "不推荐！"],
        ["「軽い」と思った。", "音が大きい！"],
        ["It came (at last!), and holds 1.5 l. ", 'He said "wow!" ', "1. Buy it"],
    ],
)
def test_each_sentence_gets_its_own_share(sentences):
    review = Document(None, "".join(sentences))
    parts = parts_of(Scorer(LengthRanker(), TextSettings(), None), Document(None, "Kettle"), review, np.ones(2), None)
    assert [passage.text + passage.space for passage, _ in parts.passages] == sentences
    assert parts.total == pytest.approx(len(review.text))
