"""A dense layer that computes in the type of its rows, so that one set of weights serves both precisions."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from model.device import has_bfloat16

# In bfloat16, a CPU compiles a kernel for each new shape, which takes as long as the product. So shapes must recur.
ROW_STEP = 32


def is_rounded(rows: Tensor) -> bool:
    """Tells whether these are a CPU's rows in bfloat16. On a GPU, autocast chooses the types."""
    return rows.dtype == torch.bfloat16 and rows.device.type == "cpu"


def dense(rows: Tensor, *weight_and_bias: Tensor) -> Tensor:
    if not is_rounded(rows):
        return linear(rows, *weight_and_bias)
    rounded = [parameter.bfloat16() for parameter in weight_and_bias]
    if not has_bfloat16():
        # The instructions also add up in float32. torch's own stand-in for them is many times slower than this.
        return linear(rows.float(), *map(Tensor.float, rounded)).bfloat16()
    return linear(pad(rows, (0, 0, 0, -len(rows) % ROW_STEP)), *rounded)[: len(rows)]


class Dense(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        return dense(rows, self.weight, self.bias)
