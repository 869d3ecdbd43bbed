"""Do a ranked workspace's explanations hold, on its test reviews?

python -m benchmarks.faithfulness WORKSPACE [PRODUCTS [REVIEWS_OF_EACH]]

It prints JSON: how far the parts are from adding up to the published score, and how much more the score falls when the
sentence named first is deleted than when a random one of similar length is. PREMISE's attention gets the same check.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from flows.settings import settings_file
from model.explanation.of_networks import matching_network
from model.explanation.parts import Share
from model.explanation.scorer import Document
from model.explanation.token_places import passage_of_tokens
from model.metrics.intervals import estimate
from model.networks.batches import batch_of
from model.progress import Progress
from model.ragged import starts_of
from model.text.passages import Passage, joined
from pipelines.explanation.explaining import Explanation, explained
from pipelines.explanation.published import Published
from pipelines.warehouse.query import reading

MOST_LENGTH_RATIO = 1.25  # in characters
TEST_PRODUCTS = "SELECT DISTINCT product_id FROM reviews WHERE split = 'test' ORDER BY md5(product_id) LIMIT $most"


@torch.inference_mode()
def attention_of(published: Published, document: Document, passages: list[Passage]) -> np.ndarray | None:
    """What the document's [CLS] gives each passage in the last layer over sentences, as a mean over heads."""
    found = matching_network(published.scorer.ranker)
    if found is None or found[0].text.second is None:
        return None
    network, second = found[0], found[0].text.second
    examples = published.scorer.examples(published.product, [document])
    batch = batch_of(examples, np.arange(1), network.device)
    rows, owners = network.text.scales(network.tokens(batch))[0]["sentences"]
    sentences, layer, seen = rows[owners == batch.reviews[0]], second.layers[-1], []
    with layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][: len(sentences) + 1])):
        second(sentences, np.arange(len(sentences)), np.array([len(sentences)]))
    query, key, _ = layer.query_key_value(seen[0]).unflatten(1, (3, layer.heads, -1)).unbind(1)  # type: ignore[operator]
    weights = ((key * query[0]).sum(2) / key.shape[2] ** 0.5).softmax(0).mean(1)[1:].numpy(force=True)
    starts = starts_of(np.array([len(sentence) for sentence in examples.reviews["sentences"][0].as_py()]))
    return np.bincount(passage_of_tokens(passages).take(starts, mode="clip"), weights, len(passages))


def deletions(published: Published, found: Explanation, random: np.random.Generator) -> Iterator[tuple[str, Any]]:
    """For each way to name a sentence: the two falls in score, and the two lengths. What is left is scored anew."""
    passages = [passage for passage, _ in found.parts.passages]
    shares: list[Share] = [share for _, share in found.parts.passages if share]
    if len(shares) < 2:
        return
    lengths, stars = (
        np.array([len(one.text) for one in passages[: len(shares)]]),
        published.stars(found.review["rating"]),
    )
    weights = {
        "explanation": np.array([share.added for share in shares]),
        "attention": attention_of(published, found.document, passages),
    }
    for name, weight in weights.items():
        if weight is None:
            continue
        top = int(weight[: len(shares)].argmax())
        is_alike = np.maximum(lengths / lengths[top], lengths[top] / lengths) <= MOST_LENGTH_RATIO
        if len(others := np.setdiff1d(np.flatnonzero(is_alike), top)):
            pair = [top, random.choice(others)]
            texts = (joined(passages, np.arange(len(passages)) != left_out) for left_out in pair)
            documents = [Document(None, text, found.document.photos) for text in texts]
            scores = published.scorer.scores(published.product, documents, np.tile(stars, (2, 1)))
            yield name, [*(found.review["score"] - scores), *lengths[pair]]


def faithfulness(folder: str, products: int = 60, reviews: int = 12) -> dict[str, Any]:
    workspace, settings = settings_file.opened(folder, {})
    random = np.random.default_rng(0)
    with reading(workspace.warehouse) as warehouse:
        ids = [product for (product,) in warehouse.execute(TEST_PRODUCTS, {"most": products}).fetchall()]
    gaps, by_product = [], defaultdict[str, dict[str, list[Any]]](lambda: defaultdict(list))
    progress = Progress("faithfulness", "products", len(ids))
    for done, product in enumerate(ids, 1):
        published = Published.read(workspace, product, settings.photos, settings.encoders)
        for review in random.permutation(published.reviews["review_id"].to_pylist())[:reviews].tolist():
            (found,) = explained(published, review)
            totals = found.total, sum(reason.contribution for reason in found.reasons)
            gaps.append(float(max(abs(found.review["score"] - total) for total in totals)))
            for name, row in deletions(published, found, random):
                by_product[name][product].append(row)
        progress.reach(done)
    sums = {"reviews": len(gaps), "largest_gap": max(gaps), "gaps_beyond_1e-4": sum(gap > 1e-4 for gap in gaps)}
    return {"ranker": published.run.ranker, **sums} | {name: _summary(rows) for name, rows in by_product.items()}


def _summary(by_product: dict[str, list[Any]]) -> dict[str, Any]:
    """Means over products, as every interval here is."""
    means, rows = np.array([np.mean(own, 0) for own in by_product.values()]), np.concatenate(list(by_product.values()))
    names = ("fall_named", "fall_random", "characters_named", "characters_random")
    return {
        "reviews": len(rows),
        **dict(zip(names, means.mean(0).round(4).tolist(), strict=True)),
        "difference": estimate(means[:, 0] - means[:, 1])._asdict(),
        "share_named_falls_more": float(np.mean(rows[:, 0] > rows[:, 1])),
        "the_same_where_it_is_no_longer": float(np.mean((rows[:, 0] > rows[:, 1])[rows[:, 2] <= rows[:, 3]])),
    }


if __name__ == "__main__":
    print(json.dumps(faithfulness(sys.argv[1], *map(int, sys.argv[2:])), indent=2))
