"""Section 3.3: a GRU over each sentence turns word vectors into context-aware token vectors."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from model.networks.batches import pick
from model.ragged import positions_of


class SentenceGRU(nn.Module):
    def __init__(self, word_size: int, size: int) -> None:
        super().__init__()
        self.gru = nn.GRU(word_size, size)

    def forward(self, words: Tensor, sizes: np.ndarray) -> Tensor:
        """[tokens, word size] to [tokens, size], for sentences of these sizes lying end to end."""
        if len(words) == 0:
            return words.new_zeros(0, self.gru.hidden_size)
        steps = positions_of(sizes)
        # Every first token, then every second one and so on, with the longest sentences first.
        order = np.lexsort((-np.repeat(sizes, sizes), steps))
        packed, alive = pick(words, order), np.bincount(steps)
        if words.is_cuda:
            states = self.gru(PackedSequence(packed, torch.as_tensor(alive)))[0].data
        else:
            states = self._steps(packed, alive.tolist())
        return pick(states, np.argsort(order))

    def _steps(self, packed: Tensor, alive: list[int]) -> Tensor:
        """nn.GRU's equations. On CPU its own packed path allocates a gradient of full size at every step."""
        from_word, from_state, word_bias, state_bias = self.gru.parameters()
        size = self.gru.hidden_size
        state = packed.new_zeros(alive[0], size)
        states = []
        for step in nn.functional.linear(packed, from_word, word_bias).split(alive):
            state = state[: len(step)]
            word_gates, word_new = step.split([2 * size, size], dim=1)
            state_gates, state_new = nn.functional.linear(state, from_state, state_bias).split([2 * size, size], 1)
            reset, update = torch.sigmoid(word_gates + state_gates).chunk(2, dim=1)
            state = torch.lerp(torch.tanh(torch.addcmul(word_new, reset, state_new)), state, update)
            states.append(state)
        return torch.cat(states)
