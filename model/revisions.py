"""The commit of a model on Hugging Face. Its owner can change the weights, and vectors of two commits must not mix."""

import re

# The store of a default model is named without its commit. A new commit here needs a new VERSION of its stage.
PINNED = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/detr-resnet-50": "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
}
AT_COMMIT = re.compile(r"(\w[\w.-]*(?:/[\w.-]+)?)@([0-9a-f]{40})")


def name_and_commit(model: str) -> tuple[str, str | None]:
    """Splits NAME@COMMIT. A default model has its commit without it, and a folder has none."""
    found = AT_COMMIT.fullmatch(model)
    return (found[1], found[2]) if found else (model, PINNED.get(model))
