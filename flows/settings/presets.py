"""Named starting points for the settings. premise.toml and --set override them."""

from typing import Any

# The limit in the public code of MCR, whose results the paper's tables continue.
SHORT_TEXTS = {"max_tokens": 128}
# A ranker's own defaults, which a preset overrides. The cost of MCR and its successors grows with the limit's square.
OF_RANKERS: dict[str, dict[str, Any]] = {"premise": {"text": {"max_tokens": 1024}}}


def _published(learning_rate: float, top_k: int) -> dict[str, Any]:
    """Returns the settings of Tables 9 and 10 of the paper, whose columns differ in these two values alone."""
    return {
        "text": SHORT_TEXTS,
        "network": {
            "text_size": 128,
            "photo_size": 256,
            "shared_size": 128,
            "dropout": 0.2,
            "cluster_size": 4,
            "top_k": top_k,
        },
        # Appendix B.3 calls a review positive from label 3.
        "training": {"learning_rate": learning_rate, "batch_products": 32, "positive_label": 3},
    }


def _published_with_bert(batch_products: int) -> dict[str, Any]:
    """Returns the settings of Table 11 of the paper, whose columns differ in the batch size alone."""
    return {
        "ranker": "premise-bert",
        "encoder": {"name": "google-bert/bert-base-uncased", "learning_rate": 1e-5},
        "network": {
            "text_size": 256,
            "photo_size": 512,
            "shared_size": 256,
            "dropout": 0.2,
            "cluster_size": 4,
            "top_k": 128,
        },
        "training": {"learning_rate": 1e-5, "batch_products": batch_products, "positive_label": 3},
    }


LAZADA_LABELS = {"labels": {"relevant": 1}}

PUBLISHED: dict[str, dict[str, Any]] = {
    "amazon-clothing": _published(1e-4, 96),
    "amazon-electronics": _published(5e-4, 128),
    "amazon-home": _published(5e-4, 64),
    "lazada-clothing": _published(1e-4, 96) | LAZADA_LABELS,
    "lazada-electronics": _published(5e-4, 96) | LAZADA_LABELS,
    "lazada-home": _published(1e-4, 128) | LAZADA_LABELS,
}

PRESETS = PUBLISHED | {
    "amazon-clothing-bert": _published_with_bert(16),
    "amazon-electronics-bert": _published_with_bert(16),
    "amazon-home-bert": _published_with_bert(8),
    "tiny": {
        "text": SHORT_TEXTS,
        "embedding": {"size": 32, "epochs": 10, "subword_buckets": 2000},
        "photos": {"size": 128, "min_regions": 4, "max_regions": 8},
        "network": {
            "text_size": 32,
            "photo_size": 32,
            "shared_size": 32,
            "feedforward_size": 64,
            "top_k": 36,
        },
        "training": {"learning_rate": 3e-3, "batch_products": 16, "max_steps": 300, "dev_every": 50},
    },
}
