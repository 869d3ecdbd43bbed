"""Section 3.3: a GRU over each sentence turns word vectors into context-aware token vectors."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from model.device import full_precision
from model.networks.dense import dense
from model.networks.gathering import pick, picks
from model.ragged import positions_of, starts_of


class SentenceGRU(nn.Module):
    def __init__(self, word_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.gru = nn.GRU(word_size, size)

    def forward(self, words: Tensor, word_of: np.ndarray, sizes: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """Returns the GRU's states and each token's row among them. Sentences of these sizes lie end to end."""
        if len(word_of) == 0:
            return words.new_zeros(0, self.gru.hidden_size), word_of
        # Packed: every first token, then every second one and so on, with the longest sentences first.
        steps = positions_of(sizes)
        alive = np.bincount(steps)
        length_ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        rows = starts_of(alive)[steps] + np.repeat(length_ranks, sizes)
        packed = np.empty_like(word_of)
        packed[rows] = word_of

        if words.device.type != "cpu":
            # Autocast may give cuDNN float16, in which unscaled gradients vanish.
            with full_precision(words.device):
                sequence = PackedSequence(self.dropout(pick(words, packed)), torch.tensor(alive))
                states, _ = self.gru(sequence)
                return states.data, rows
        if self.training:
            tokens = self.dropout(pick(words, packed))
            inputs = [part.split(alive.tolist()) for part in self._from_words(tokens)]
            return self._steps(words, *inputs), rows
        # Without dropout, all tokens of a word have the same input.
        by_step = np.split(packed, np.cumsum(alive)[:-1])
        word_gates, word_news = self._from_words(words)
        return self._steps(words, picks(word_gates, by_step), picks(word_news, by_step)), rows

    def _from_words(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the terms that depend on the word and not on the state: the two gates', and the new state's."""
        from_word, _, word_bias, state_bias = self.gru.parameters()
        gates = 2 * self.gru.hidden_size
        return (
            dense(words, from_word[:gates], word_bias[:gates] + state_bias[:gates]),
            dense(words, from_word[gates:], word_bias[gates:]),
        )

    def _steps(self, words: Tensor, word_gates: Iterable[Tensor], word_news: Iterable[Tensor]) -> Tensor:
        """Runs nn.GRU's equations step by step. On CPU, its own packed path allocates a full gradient at each step."""
        _, from_state, _, state_bias = self.gru.parameters()
        size = self.gru.hidden_size
        to_gates, to_new = from_state.split(2 * size)
        new_bias = state_bias[2 * size :]
        # One row serves every sentence's first step.
        state = words.new_zeros(1, size)
        states = []
        for word_gate, word_new in zip(word_gates, word_news, strict=True):
            state = state[: len(word_new)]
            reset, update = (word_gate + dense(state, to_gates)).sigmoid_().chunk(2, dim=1)
            new = _tanh(torch.addcmul(word_new, reset, dense(state, to_new, new_bias)))
            state = torch.lerp(new, state, update)
            states.append(state)
        return torch.cat(states)


def _tanh(values: Tensor) -> Tensor:
    """Computes tanh by a sigmoid, overwriting `values`. On CPU, torch's own tanh takes over three times as long."""
    return values.mul_(2).sigmoid_().mul(2).sub_(1)
