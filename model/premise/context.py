"""Section 3.3: a GRU over each sentence turns word vectors into context-aware token vectors."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from model.device import full_precision
from model.networks.dense import dense, filled
from model.networks.gathering import end_to_end, pick, picks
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
        # Each step is filled up with spare rows, whose states nothing reads.
        by_step = [filled(tokens) for tokens in np.split(np.arange(len(packed)), starts_of(alive)[1:])]
        widths = np.array([len(tokens) for tokens in by_step])
        rows += (starts_of(widths) - starts_of(alive))[steps]
        inputs: list[Iterable[Tensor]]
        if self.training:
            tokens = pick(self.dropout(pick(words, packed)), filled(np.concatenate(by_step)))
            inputs = [part.split([*widths, len(part) - widths.sum()])[:-1] for part in self._from_words(tokens)]
        else:
            # Without dropout, all tokens of a word have the same input.
            inputs = [picks(part, [packed[tokens] for tokens in by_step]) for part in self._from_words(words)]
        return end_to_end(self._steps(words, *inputs), widths.sum()), rows

    def _from_words(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the terms that depend on the word and not on the state: the two gates', and twice the new state's."""
        from_word, _, word_bias, state_bias = self.gru.parameters()
        gates = 2 * self.gru.hidden_size
        return (
            dense(words, from_word[:gates], word_bias[:gates] + state_bias[:gates]),
            dense(words, 2 * from_word[gates:], 2 * word_bias[gates:]),
        )

    def _steps(self, words: Tensor, word_gates: Iterable[Tensor], word_news: Iterable[Tensor]) -> Iterator[Tensor]:
        """Runs nn.GRU's equations step by step. On CPU, its own packed path allocates a full gradient at each step."""
        _, from_state, _, state_bias = self.gru.parameters()
        size = self.gru.hidden_size
        to_gates, to_new = from_state.to(words.dtype).split(2 * size)
        to_new, new_bias = 2 * to_new, 2 * state_bias[2 * size :].to(words.dtype)  # Doubling rounds nothing.
        # One row serves every sentence's first step.
        state = words.new_zeros(1, size)
        for word_gate, word_new in zip(word_gates, word_news, strict=True):
            state = state[: len(word_new)]
            reset, update = (word_gate + dense(state, to_gates)).sigmoid_().chunk(2, dim=1)
            # tanh(x) is 2 sigmoid(2x) - 1. On CPU, torch's own tanh takes over three times as long.
            new = torch.addcmul(word_new, reset, dense(state, to_new, new_bias)).sigmoid_()
            new = torch.rsub(new, -1, alpha=-2)
            state = torch.lerp(new, state, update)
            yield state
