"""The paper's six baselines: what each learns, and the part that sets it apart."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch

from model.baselines import cmcr, sancl, sides, sse_cross
from model.baselines.coherence import IntraModal, TextConvolutions
from model.baselines.dr_net import Decomposition, Relation
from model.baselines.losses import NaturalPairs, hinge_loss
from model.baselines.sides import Padded
from model.examples import DOCUMENT, Examples
from model.metrics.dev import dev_metrics
from model.networks.batches import batch_of
from model.networks.scoring import logits_of
from model.networks.settings import NetworkSettings
from model.rankers.interface import Hyperparameters
from model.rankers.specs import RANKERS
from tests.model.documents import EVERYTHING, SIX, SMALL, awkward_examples
from tests.model.planted import NETWORK, TRAINING, data, window

CPU = torch.device("cpu")
EXAMPLES = awkward_examples()
BATCH = batch_of(EXAMPLES, np.arange(len(EXAMPLES.reviews)), CPU)
LABELS = torch.tensor([[3.0, 0, 1, 0, 0, 1, 0, 0]] * 4)


def network_of(name):
    torch.manual_seed(0)
    return RANKERS[name].ranker.network_class(NetworkSettings(**SMALL | {"dropout": 0}), EVERYTHING)


def beyond_the_hinge(network):
    """Returns what the training loss adds to the hinge loss of the network's own scores."""
    return (network.loss(BATCH, None, LABELS) - hinge_loss(network(BATCH), LABELS)).item()


def full(*rows):
    return Padded(torch.tensor([rows], dtype=torch.float32), torch.ones(1, len(rows), dtype=torch.bool))


@pytest.mark.parametrize("cause", ["text", "photos"])
@pytest.mark.parametrize("name", SIX)
def test_each_learns_a_planted_match(name, cause):
    ranker = RANKERS[name].ranker.fit(data(cause), Hyperparameters(NETWORK, TRAINING))
    # Chance is 0.52.
    assert dev_metrics(ranker.score, [window(4, cause)], relevant=2)["map"] > 0.8


@pytest.mark.parametrize("name", ["fusion", *SIX])
def test_blocks_of_like_size_give_the_scores_of_one_padded_batch(name, monkeypatch):
    network = network_of(name)
    together = logits_of(network, EXAMPLES)
    monkeypatch.setattr(sides, "BLOCK_ROWS", 8)
    assert logits_of(network, EXAMPLES) == pytest.approx(together, abs=1e-5)


def test_none_is_loaded_unless_it_is_named():
    program = (
        "import sys, flows.cli.paper, flows.compare_flow, flows.nightly_rank_flow;"
        "import model.rankers.plus, model.rankers.networks;"
        "print(*(name for name in sys.modules if name.startswith('model.baselines.')))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "model.baselines.fusion" in loaded
    assert not {f"model.baselines.{name.replace('-', '_')}" for name in [*SIX, "coherence"]} & set(loaded)


def test_the_hinge_asks_the_helpful_review_to_lead_each_other_by_one():
    assert hinge_loss(torch.tensor([2.0, 0.5, 1.5, 3.0]), torch.zeros(1, 4)).item() == pytest.approx((0 + 0.5 + 2) / 3)


def test_sse_cross_lets_each_modality_shut_out_the_other():
    gates = sse_cross.CrossGates(1, 1)
    with torch.no_grad():
        for layer in (gates.of_text, gates.of_photos):
            layer.weight.fill_(1), layer.bias.zero_()
    text, photos = torch.tensor([[2.0], [2.0], [-30.0]]), torch.tensor([[30.0], [-30.0], [30.0]])
    assert gates(text, photos).flatten().tolist() == pytest.approx([2, 30 / (1 + math.exp(-2)), 0, 0, 0, 0], abs=1e-4)


def test_sse_cross_trains_on_embeddings_swapped_among_reviews_of_one_label(monkeypatch):
    torch.manual_seed(0)
    labels = torch.arange(1000.0) % 4
    donors = sse_cross.donors(labels)
    assert (donors != torch.arange(1000)).float().mean() == pytest.approx(0.1, abs=0.03)
    assert (labels[donors] == labels).float().mean() > 0.995
    monkeypatch.setattr(sse_cross, "SWAP_CHANCE", 0)
    assert beyond_the_hinge(network_of("sse-cross")) == 0
    monkeypatch.setattr(sse_cross, "SWAP_CHANCE", 1)
    assert beyond_the_hinge(network_of("sse-cross")) != 0


def test_dr_net_trains_its_shared_and_own_spaces_apart():
    def overlap(network):
        return sum(one.penalty().item() for one in network.decompositions)

    trained = RANKERS["dr-net"].ranker.fit(data("text"), Hyperparameters(NETWORK, replace(TRAINING, max_steps=50)))
    assert overlap(trained.network) < 0.1 * Decomposition(NETWORK.text_size).penalty().item()


def test_dr_net_attends_to_the_word_that_the_other_side_has():
    relation = Relation(2)
    torch.nn.init.eye_(relation.form.weight)
    assert relation(full([5, 0], [0, 5]), full([0, 5], [0, 1])).tolist() == [pytest.approx([0, 5], abs=1e-4)]


def test_mcr_convolves_each_text_as_if_it_stood_alone():
    torch.manual_seed(0)
    convolutions, sizes = TextConvolutions(3, NetworkSettings(dropout=0)), np.array([1, 0, 6, 2])
    tokens = torch.randn(9, 3)
    expected = []
    for text in (tokens[:1], tokens[1:7], tokens[7:]):
        filters = [(one.weight.unflatten(1, (-1, 3)).mT, one.bias) for one in convolutions.windows]
        expected.append(torch.cat([torch.conv1d(text.T, *one, padding="same") for one in filters]).relu().T)
    torch.testing.assert_close(convolutions(tokens, sizes), torch.cat(expected))


def test_mcr_finds_a_phrase_that_the_review_shares_with_its_product():
    coherence = IntraModal(1)
    with torch.no_grad():
        coherence.filters.weight[:] = torch.eye(3)
        coherence.filters.bias.zero_()
    words = torch.eye(3).tolist()
    best = [coherence(full(*words), full(*review))[0, 0].logit().item() for review in (words, words[::-1])]
    assert best == pytest.approx([3, 1], abs=1e-4)


@pytest.mark.parametrize("name", SIX[2:])
def test_every_kind_of_coherence_shapes_the_score(name):
    network = network_of(name)
    network(BATCH).sum().backward()
    for part in ("between_texts", "between_photos", "text_on_photos", "photos_on_text", "graph"):
        assert all(parameter.grad.any() for parameter in getattr(network, part).parameters()), part


def named_batch():
    words = ["the", "kettle", "boils", "lamp", "parcel"]

    def documents(*texts):
        blank = {"length": 1, "text": "", "text_seed": 0, "photos": [], "photo_seed": 0}
        sentences = [[[words.index(word) for word in one.split()] for one in text.split(".")] for text in texts]
        return pa.Table.from_pylist([blank | {"sentences": one} for one in sentences], DOCUMENT)

    products = documents("the kettle. boils", "lamp")
    reviews = documents("the parcel. kettle boils. boils. lamp", "kettle. parcel lamp")
    vectors = EXAMPLES.word_vectors, EXAMPLES.region_features
    return batch_of(Examples(reviews, products, np.arange(2), *vectors, pa.array(words)), np.arange(2), CPU)


def test_sancl_masks_the_sentences_that_do_not_name_their_own_product(monkeypatch):
    batch, network = named_batch(), network_of("sancl")
    assert sancl.probe_mask(batch)[4:].tolist() == [0, 0, 1, 1, 0, 0, 0, 1, 1]
    masked = network(batch)
    monkeypatch.setattr(sancl, "UNSELECTED", 1)
    assert (abs(network(batch) - masked) > 1e-4).all()


def test_natural_pairs_leave_out_what_is_missing():
    vectors = torch.randn(len(BATCH.text.seeds), 3)
    pairs = NaturalPairs(vectors, vectors, BATCH, LABELS)
    # One product and three reviews in each list have both a text and photos. A list's first review has no photo.
    assert [len(part) for part in pairs.within(torch.nn.Identity())] == [1, 4 * 3]
    # Two products have a text, as six of their reviews do. Two have photos, as four of their reviews do.
    assert [len(part) for part in pairs.across(torch.nn.Identity())] == [2, 2 * 5 + 2 * 4]


@pytest.mark.parametrize(("name", "module"), [("sancl", sancl), ("cmcr", cmcr)])
def test_the_contrastive_loss_alone_draws_a_helpful_review_to_its_product(name, module, monkeypatch):
    monkeypatch.setattr(module, "hinge_loss", lambda logits, labels: 0 * logits.sum())
    settings = replace(TRAINING, max_steps=40)
    network = RANKERS[name].ranker.fit(replace(data("text"), dev=[]), Hyperparameters(NETWORK, settings)).network.eval()
    untrained = type(network)(NETWORK, network.inputs).eval()
    batch = batch_of(window(4, "text").load().examples, np.arange(160), CPU)

    def gap(one):
        text = one.token_nodes(one.encoded(batch)[0].means())
        space = getattr(one, "across_space", torch.nn.Identity())
        helpful, others = NaturalPairs(text, text, batch, torch.zeros(40, 4)).across(space)
        return (helpful.mean() - others.mean()).item()

    assert gap(network) > 0.9 > gap(untrained)


def test_the_contrastive_losses_follow_their_equations():
    helpful, others = torch.tensor([0.5], requires_grad=True), torch.tensor([0.25, -0.5], requires_grad=True)
    expected = -math.log(math.exp(0.5) / sum(map(math.exp, (0.5, 0.25, -0.5))))
    assert sancl.predictive_loss(helpful, others).item() == pytest.approx(expected)
    cmcr.adaptive_loss(helpful, others).backward()
    # A pair is moved in proportion to its distance from its aim, and one beyond its aim is left alone.
    assert (helpful.grad.tolist(), others.grad.tolist()) == ([-1.5], [0.125, 0])


def test_cmcr_lets_the_review_attend_to_its_product():
    network = network_of("cmcr")
    network(BATCH).sum().backward()
    assert network.interaction.of_product.grad.any()


def test_gbdt_routes_a_review_to_its_leaf_which_no_linear_head_could():
    tree = network_of("gbdt").head
    with torch.no_grad():
        for parameter in tree.parameters():
            parameter.zero_()
        # Every node of a level asks for the sign of that level's feature.
        for node in range(15):
            tree.nodes.weight[node, int(math.log2(node + 1))] = 50
        tree.leaves.bias[:] = torch.arange(16) ** 2
    features = torch.zeros(3, tree.nodes.in_features)
    features[:, :4] = torch.tensor([[-1, -1, -1, -1], [1, -1, 1, 1], [1, 1, 1, 0]])
    assert tree(features).flatten().tolist() == pytest.approx([0, 0b1011**2, (14**2 + 15**2) / 2], abs=1e-3)


def test_gbdt_has_a_listwise_loss_on_the_graded_labels():
    network = network_of("gbdt")
    expected = -(LABELS.softmax(1) * network(BATCH).view(4, 8).log_softmax(1)).sum(1).mean()
    assert network.loss(BATCH, None, LABELS).item() == pytest.approx(expected.item())
