"""A dense layer that computes in the type of its rows, so that one set of weights serves both precisions.

A CPU compiles a kernel for each new shape, which takes as long as the product. So numbers of rows must recur.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear

from model.device import has_bfloat16

# With one thread, torch gives oneDNN a convolution only from this many images on.
IMAGES = 16
# In a product with fewer multiplications, rearranging the weights for oneDNN takes longer than it saves.
LEAST_CONVOLVED = 2**22


def recurring(count: int) -> int:
    """Rounds a number of rows up to a multiple of 32, and from 512 on to four binary digits."""
    return count + -count % max(32, 2 ** count.bit_length() // 16)


def filled(index: np.ndarray) -> np.ndarray:
    """Repeats an index's last row up to a recurring number, so that `dense` need not copy what it gathers."""
    return index.take(np.arange(recurring(len(index))), mode="clip")


def is_rounded(rows: Tensor) -> bool:
    """Tells whether these are a CPU's rows in bfloat16. On a GPU, autocast chooses the types."""
    return rows.dtype == torch.bfloat16 and rows.device.type == "cpu"


def dense(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    count, size = rows.shape
    if not is_rounded(rows) and (rows.device.type != "cpu" or count * weight.numel() < LEAST_CONVOLVED):
        return linear(rows, weight, bias)
    if spare := recurring(count) - count:
        return dense(torch.cat([rows, rows.new_zeros(spare, size)]), weight, bias)[:count]
    if not is_rounded(rows):
        # In float32, `linear` goes to MKL, which has half of oneDNN's speed on AMD. These are only views.
        pixels = rows.reshape(IMAGES, 1, -1, size).permute(0, 3, 1, 2)
        return conv2d(pixels, weight[:, :, None, None], bias).permute(0, 2, 3, 1).reshape(count, -1)
    rounded = [parameter.bfloat16() for parameter in (weight, bias) if parameter is not None]
    if not has_bfloat16():
        # The instructions also add up in float32. torch's own stand-in for them is many times slower than this.
        return linear(rows.float(), *map(Tensor.float, rounded)).bfloat16()
    return linear(rows, *rounded)


class Dense(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        return dense(rows, self.weight, self.bias)
