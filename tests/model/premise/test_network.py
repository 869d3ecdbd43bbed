import math
import subprocess
import sys
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import torch

from model.encoders.settings import Precision
from model.networks.batches import batch_of
from model.networks.loss import listwise_loss
from model.networks.scoring import logits_of
from model.networks.settings import NetworkSettings, Scale
from model.premise.context import SentenceGRU
from model.premise.refinement import priorities, refine
from model.rankers.networks import PremiseRanker
from tests.model.documents import EVERYTHING, awkward_examples, random_network
from tests.model.slow_premise import SlowPremise

SCALES = get_args(Scale)
CPU = torch.device("cpu")


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"layers": 2, "scales": SCALES},
        {"top_k": 300},
        {"cluster_size": 1, "lloyd_steps": 2},
        {"scales": SCALES[:3]},
        *({"scales": tuple(s for s in SCALES if s != left_out)} for left_out in SCALES),
        {"inputs": replace(EVERYTHING, region_size=0)},
        {"inputs": replace(EVERYTHING, product_text=False, product_photos=False)},
    ],
    ids=str,
)
def test_the_network_equals_a_slow_reading_of_the_paper(shape):
    network, examples = random_network(**shape), awkward_examples()
    expected = SlowPremise(network).logits(examples)
    assert np.std(expected) > 0.01
    np.testing.assert_allclose(logits_of(network, examples), expected, atol=1e-5)


@pytest.mark.parametrize("has_instructions", [True, False])
def test_bfloat16_moves_scores_a_little_and_makes_no_ties(monkeypatch, has_instructions):
    monkeypatch.setattr("model.networks.dense.has_bfloat16", lambda: has_instructions)
    exact, rounded = (logits_of(random_network(precision=one), awkward_examples()) for one in ("float32", "bfloat16"))
    # The median, since rounding may flip a cluster.
    assert 1e-6 < np.median(abs(rounded - exact)) < 0.02 * exact.std()
    assert len(set(rounded)) == len(set(exact))


def test_training_is_in_float32_whatever_the_precision():
    examples = awkward_examples()
    batch = batch_of(examples, np.arange(len(examples.reviews)), CPU)
    assert torch.equal(*(random_network(precision=one).train()(batch) for one in get_args(Precision)))


@pytest.mark.parametrize("precision", get_args(Precision))
@pytest.mark.parametrize("batch_reviews", [1, 3, 7])
def test_a_score_does_not_depend_on_batch_padding_or_row_order(batch_reviews, precision):
    """A batch of one has no padding at all."""
    network, examples = random_network(precision=precision), awkward_examples()
    together = logits_of(network, examples)
    order = np.random.default_rng(batch_reviews).permutation(len(together))
    moved = replace(
        examples,
        reviews=examples.reviews.take(order),
        products=examples.products.take([3, 2, 1, 0]),
        product_of=3 - examples.product_of[order],
    )
    np.testing.assert_allclose(logits_of(network, moved, batch_reviews), together[order], atol=1e-5)


def test_a_score_does_not_depend_on_the_blocks_or_the_token_budget(monkeypatch):
    network, examples = random_network(), awkward_examples()
    together = logits_of(network, examples)
    for module in ("aggregation", "refinement", "network"):
        monkeypatch.setattr(f"model.premise.{module}.BLOCK_ROWS", 30)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
    monkeypatch.setattr("model.networks.scoring.BATCH_TOKENS", 500)
    sizes = []
    network.register_forward_hook(lambda _, __, logits: sizes.append(len(logits)))
    np.testing.assert_allclose(logits_of(network, examples), together, atol=1e-5)
    assert 1 < max(sizes) < len(together) / 2


def test_gradients_reach_every_parameter():
    network, examples = random_network(top_k=300, scales=SCALES), awkward_examples()
    network(batch_of(examples, np.arange(len(examples.reviews)), CPU)).square().sum().backward()
    assert [name for name, p in network.named_parameters() if p.grad is None or not p.grad.abs().sum() > 0] == []


def test_an_empty_group_has_the_same_head_with_or_without_other_groups():
    layer = random_network().photos.first
    alone, head, _ = layer(torch.zeros(0, 12), np.arange(0), np.array([0]))
    beside, heads, _ = layer(torch.ones(2, 12), np.arange(2), np.array([2, 0]))
    torch.testing.assert_close(alone[head[0]], beside[heads[1]])


def test_refinement_finds_cluster_means_and_passes_gradients_through_them():
    rows = torch.tensor([[0.0], [1.0], [2.0], [100.0], [101.0], [105.0]], requires_grad=True)
    settings = NetworkSettings(top_k=4, cluster_size=2)
    centres, owners = refine(rows, np.arange(6), np.array([6]), np.array([7], np.uint64), settings)
    assert sorted(centres.flatten().tolist()) == pytest.approx([1, 102])
    assert owners.tolist() == [0, 0]
    centres.sum().backward()
    assert rows.grad.flatten().tolist() == pytest.approx([1 / 3] * 6)


def test_the_random_draws_are_splitmix64():
    """Stored scores depend on these never changing."""
    draws = priorities(np.zeros(2, np.uint64), np.arange(2))
    assert draws.tolist() == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize("training", [False, True])
def test_the_gru_equals_torchs_own_sentence_by_sentence(training):
    torch.manual_seed(0)
    gru, sizes = SentenceGRU(4, 5, dropout=0).train(training), [3, 1, 6, 3]
    words, word_of = torch.randn(5, 4), np.arange(sum(sizes)) % 5
    expected = torch.cat([gru.gru(sentence)[0] for sentence in words[word_of].split(sizes)])
    states, rows = gru(words, word_of, np.array(sizes))
    torch.testing.assert_close(states[rows], expected)


def test_the_loss_by_hand():
    # The sigmoids are 3/4 and 1/4, and the labels 2 and 0.
    target, predicted = 1 / (1 + math.exp(-2)), 1 / (1 + math.exp(-0.5))
    expected = -(target * math.log(predicted) + (1 - target) * math.log(1 - predicted))
    loss = listwise_loss(torch.tensor([[math.log(3), -math.log(3)]] * 2), torch.tensor([[2.0, 0.0]] * 2))
    assert loss.item() == pytest.approx(expected)


@pytest.mark.parametrize("precision", get_args(Precision))
def test_a_saved_ranker_keeps_its_precision_and_its_scores(tmp_path, precision):
    ranker, examples = PremiseRanker(random_network(scales=SCALES, precision=precision)), awkward_examples()
    ranker.save(tmp_path)
    np.testing.assert_array_equal(PremiseRanker.load(tmp_path).score(examples), ranker.score(examples))


def test_network_training_and_detr_import_on_a_bare_gpu_machine():
    absent = ["pydantic", "duckdb", "prefect", "apache_beam", "gensim", "scipy", "selectolax", "sklearn", "tomlkit"]
    modules = "model.rankers.networks, model.photos.detr, model.photos.batches"
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import {modules}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
