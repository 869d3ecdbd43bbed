"""The speed-ups mean something only while the baseline does the same work."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.plain_premise import PlainPremise, plain_logits, plain_losses
from model.examples import Sample, TrainingData, Window
from model.networks.scoring import logits_of
from model.networks.settings import TrainingSettings
from model.premise import aggregation, network, refinement
from model.premise.training import list_losses
from tests.model.documents import EVERYTHING, awkward_examples, random_network

TEXT = replace(EVERYTHING, region_size=0)
pytestmark = pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")


@pytest.fixture(autouse=True, params=[False, True], ids=["one block", "many blocks, convolved"])
def small_blocks(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
        for module in (aggregation, network, refinement):
            monkeypatch.setattr(module, "BLOCK_ROWS", 60)
        monkeypatch.setattr("model.networks.dense.LEAST_CONVOLVED", 1)


@pytest.mark.parametrize("shape", [{}, {"layers": 2, "top_k": 300}, {"cluster_size": 1, "lloyd_steps": 2}], ids=str)
@pytest.mark.parametrize("batch_reviews", [1, 32])
def test_the_baseline_gives_our_scores(shape, batch_reviews):
    ours, examples = random_network(TEXT, **shape), awkward_examples()
    expected = plain_logits(PlainPremise(ours), examples, batch_reviews)
    assert np.std(expected) > 0.01
    np.testing.assert_allclose(logits_of(ours, examples), expected, atol=1e-5)


def test_a_training_step_of_the_baseline_has_our_loss_and_gradients():
    ours, examples = random_network(TEXT, dropout=0).train(), awkward_examples()
    plain, grades = PlainPremise(ours).train(), np.arange(len(examples.reviews)) % 4
    sample = Sample(examples, grades, 2**grades, None, None)
    data = TrainingData([Window(len(grades), lambda: sample)], [], TEXT, 2)
    settings = TrainingSettings(batch_products=8, blank_products=0.3)
    loss = next(list_losses(ours, data, settings, np.random.default_rng(0)))
    expected = next(plain_losses(plain, sample, settings, 2, np.random.default_rng(0)))
    (loss + expected).backward()
    torch.testing.assert_close(loss, expected)
    for mine, theirs in [
        *zip(ours.context.parameters(), plain.gru.parameters(), strict=True),
        (ours.text.first.layers[0].query_key_value.weight, plain.first.encoder.layers[0].self_attn.in_proj_weight),
        (ours.text.second.positions, plain.second.positions),
        (ours.blank_product, plain.blank_product),
    ]:
        scale = theirs.grad.abs().max()
        torch.testing.assert_close(mine.grad / scale, theirs.grad / scale, atol=1e-3, rtol=0)
