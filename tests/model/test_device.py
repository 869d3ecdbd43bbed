"""GPUs that cannot be used or have too little memory. Both are simulated, so that these run on any machine."""

import os

import numpy as np
import pytest
import torch
from PIL import Image

from flows.cli.doctor import doctor
from flows.settings import settings_file
from model import cpu_only, device
from model.encoders.photo_encoder import PhotoEncoder
from model.encoders.sentence_encoder import SentenceEncoder
from model.errors import UserError
from model.networks.scoring import logits_of
from model.networks.settings import TrainingSettings
from model.networks.train_loop import train_loop
from pipelines.engine.gpus import local_gpus
from tests.model.documents import awkward_examples, random_network

CPU = torch.device("cpu")


@pytest.fixture
def gpu(monkeypatch):
    """torch says that there is a GPU."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    yield
    device.kernel_failure.cache_clear()
    cpu_only.force_cpu(False)


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU here works")
def test_a_gpu_that_runs_no_kernel_is_passed_over_and_fails_the_doctor(gpu, workspace, capsys):
    assert device.best_device() == CPU
    with pytest.raises(UserError, match="cannot use the GPU"):
        device.best_device("cuda")
    settings_file.save(workspace, {"encoders.enabled": False, "photos.detector": "none"})
    with pytest.raises(UserError, match="failed: device"):
        doctor(*settings_file.opened(workspace.root, {}), None)
    assert "engine.device = cpu" in capsys.readouterr().out
    doctor(*settings_file.opened(workspace.root, {"engine.device": "cpu"}), None)


def test_one_setting_keeps_every_stage_off_a_working_gpu(gpu, workspace, monkeypatch):
    monkeypatch.setattr(device, "why_no_gpu", lambda: None)
    assert device.best_device().type == "cuda"
    settings_file.opened(workspace.root, {"engine.device": "cpu"})
    assert (device.best_device(), device.best_device("cuda"), local_gpus("cuda")) == (CPU, CPU, [])


def cramp(network, size_of, room):
    """Makes the network run out of memory on a batch that is larger than `room`, and returns the sizes refused."""

    def check(_, arguments, named):
        if (size := size_of(*arguments, **named)) > room:
            refused.append(size)
            raise torch.OutOfMemoryError

    refused = []
    network.register_forward_pre_hook(check, with_kwargs=True)
    return refused


def test_scoring_halves_its_batches_and_gives_the_same_scores():
    network, examples = random_network(), awkward_examples()
    expected = logits_of(network, examples)
    refused = cramp(network, lambda batch: len(batch.text.seeds) - batch.products, room=len(expected) // 2)
    np.testing.assert_allclose(logits_of(network, examples), expected, atol=1e-4)
    assert refused
    cramp(network, lambda batch: 1, room=0)
    with pytest.raises(UserError, match=r"smallest batch.*engine\.device = cpu"):
        logits_of(network, examples)


def test_the_encoders_halve_their_batches_and_give_the_same_vectors(tiny_encoders, tmp_path):
    paths = [tmp_path / f"{shade}.png" for shade in range(5)]
    for shade, path in enumerate(paths):
        Image.new("RGB", (40, 30), (50 * shade, 0, 0)).save(path)
    sentences = [f"It lasted {7**days} days." for days in range(30)]
    for encoder, inputs, size_of, room in (
        (PhotoEncoder(tiny_encoders["encoders.photos"], CPU), paths, lambda pixel_values: len(pixel_values), 1),
        (SentenceEncoder(tiny_encoders["encoders.text"], CPU), sentences, lambda input_ids, **_: input_ids.numel(), 64),
    ):
        expected = encoder.encode(inputs)
        refused = cramp(encoder.network, size_of, room)
        np.testing.assert_allclose(encoder.encode(inputs), expected, atol=1e-3)
        assert len(refused) == 2


def test_training_says_what_to_lower():
    def losses():
        raise torch.OutOfMemoryError
        yield

    with pytest.raises(UserError, match=r"Lower training\.batch_products"):
        train_loop(random_network(), losses(), None, TrainingSettings())


def test_repeatable_kernels_end_with_their_work():
    with device.repeatable_kernels(torch.device("cuda")):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()


def test_cublas_gets_its_setting_before_the_first_kernel(gpu, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(torch, "ones", lambda *shape, device: seen.append(dict(os.environ)) or torch.zeros(shape))
    device.kernel_failure.cache_clear()
    device.best_device()
    assert seen == [{"CUBLAS_WORKSPACE_CONFIG": ":4096:8"}]
