"""The hierarchical attention network of Yang et al. (2016): words into sentences, and sentences into a review."""

import numpy as np
import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from model.device import sent
from model.ragged import owners_of, positions_of
from model.study.domain import LabelledTexts
from model.study.texts import Texts
from model.study.training import Attentive, Schedule
from model.study.vocabulary import UNKNOWN, Vocabulary

WORDS = 15_000
SIZE = 64
DROPOUT = 0.3
SCHEDULE = Schedule(batch=32, epochs=10, most_steps=2400, most_steps_between_checks=300, learning_rate=3e-3)


class Level(nn.Module):
    """A bidirectional GRU over each group of rows, and their mean under attention."""

    def __init__(self) -> None:
        super().__init__()
        self.gru = nn.GRU(SIZE, SIZE // 2, bidirectional=True)
        self.relevance = nn.Sequential(nn.Linear(SIZE, SIZE), nn.Tanh(), nn.Linear(SIZE, 1, bias=False))

    def forward(self, rows: Tensor, sizes: np.ndarray) -> tuple[Tensor, Tensor]:
        owners, positions = owners_of(sizes), positions_of(sizes)
        # A packed sequence holds each position's rows together, the longest group's first.
        order = np.lexsort((owners, -sizes[owners], positions))
        packed = PackedSequence(rows[sent(order, rows.device)], torch.from_numpy(np.bincount(positions)))
        states = self.gru(packed)[0].data[sent(np.argsort(order), rows.device)]
        places = sent(owners, rows.device), sent(positions, rows.device)
        logits = states.new_full((len(sizes), sizes.max()), -torch.inf).index_put(places, self.relevance(states)[:, 0])
        attention = logits.softmax(1)[places]
        return states.new_zeros(len(sizes), SIZE).index_add(0, places[0], attention[:, None] * states), attention


class Han(nn.Module):
    def __init__(self, train: Texts) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(train, WORDS)
        self.embedding = nn.Embedding.from_pretrained(_vectors(self.vocabulary, train), freeze=False)
        self.words = Level()
        self.sentences = Level()
        self.dropout = nn.Dropout(DROPOUT)
        self.head = nn.Linear(SIZE, 2)

    def forward(self, texts: Texts, attend: bool = False) -> tuple[Tensor, np.ndarray | None]:
        numbers = sent((self.vocabulary.numbers(texts) - UNKNOWN).astype(np.int64), self.head.weight.device)
        sentences, in_sentence = self.words(self.dropout(self.embedding(numbers)), texts.sentence_sizes)
        reviews, in_review = self.sentences(sentences, texts.sentence_counts)
        outputs = self.head(self.dropout(reviews))
        if not attend:
            return outputs, None
        return outputs, in_sentence.cpu().numpy() * in_review.cpu().numpy()[owners_of(texts.sentence_sizes)]


def _vectors(vocabulary: Vocabulary, train: Texts) -> Tensor:
    """Returns initial word vectors by latent semantic analysis, so that similar words start alike.

    Row 0 is for unknown words.
    """
    tfidf = vocabulary.tfidf(train)
    _, strengths, directions = randomized_svd(tfidf, min(SIZE, *tfidf.shape), random_state=0)
    found = nn.functional.normalize(torch.from_numpy(directions.T * strengths).float(), dim=1)
    vectors = torch.zeros(1 + len(vocabulary), SIZE)
    vectors[1:, : found.shape[1]] = 2 * found
    return vectors


def fit_han(train: LabelledTexts, dev: LabelledTexts) -> Attentive:
    return Attentive(lambda: Han(train.texts), SCHEDULE, train, dev)
