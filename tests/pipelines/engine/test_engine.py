"""Where `Engine` sends work, and the work that stays on threads. Beam's side is in test_beam_job.py."""

import contextvars
import sys
import threading
from unittest.mock import Mock

import pytest

from model.errors import UserError
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.handover import take_over
from pipelines.engine.settings import EngineSettings
from pipelines.engine.shares import even_shares
from pipelines.engine.work import Cost, Item
from pipelines.shards.folder import DamagedShardError, Part

DASK = {"runner": "dask", "address": "tcp://127.0.0.1:1"}


@pytest.fixture
def run(workspace, monkeypatch):
    """On a machine of eight cores with a cluster of 16, whose Beam only says what job it was given."""
    monkeypatch.setattr("pipelines.engine.engine.cores", lambda: 8)
    monkeypatch.setattr("pipelines.engine.engine.local_gpus", lambda wish: [])
    monkeypatch.setattr("pipelines.engine.engine.run_on_beam", lambda stage, job, items, progress: [job])
    monkeypatch.setattr("pipelines.engine.engine.threads_of_cluster", lambda address, device: 16)

    def mapped(perform, count, cost=Cost(1), **settings):  # noqa: B008
        items = [Item(number, 1) for number in range(count)]
        return Engine(workspace, EngineSettings(**settings)).run("test", perform, items, "rows", cost)

    return mapped


@pytest.mark.parametrize(
    ("settings", "cost", "beam_workers"),
    [
        ({}, Cost(5), None),
        ({"workers": 3}, Cost(5), None),
        ({}, Cost(15), 8),
        ({"workers": 3}, Cost(15), 3),
        ({}, Cost(15, seconds_to_load=10), None),
        ({}, Cost(25, seconds_to_load=10), 8),
        ({}, Cost(300, seconds_to_load=10, is_encoding=True), None),
        ({}, Cost(3000, seconds_to_load=10, is_encoding=True), 8),
        (DASK, Cost(2), None),
        (DASK, Cost(5), 16),
        (DASK, Cost(5, is_local=True), None),
        (DASK | {"workers": 12}, Cost(15), 12),
        (DASK | {"workers": 12}, Cost(15, is_local=True), 8),
        (DASK, Cost(0.01, seconds_to_load=10, is_encoding=True), 16),
    ],
)
def test_beam_gets_large_work_and_a_cluster_also_gets_every_network(run, settings, cost, beam_workers):
    found = run(lambda number: None, 20, cost, **settings)[0]
    assert (found and found.workers) == beam_workers


def test_a_large_run_sends_even_little_work_for_an_encoder_to_beam(run, workspace):
    engine = Engine(workspace, EngineSettings())

    def is_on_beam(cost):
        return engine.run("test", lambda number: None, [Item(0, 1)], "rows", cost) != [None]

    little = Cost(5, seconds_to_load=10, is_encoding=True)
    costs = little, Cost(400), little, Cost(400), little, Cost(5)
    assert list(map(is_on_beam, costs)) == [False, True, False, True, True, False]


@pytest.mark.parametrize(("device", "has_used_gpu", "loads"), [("auto", True, 2), ("auto", False, 1), ("cpu", True, 1)])
def test_the_flow_leaves_its_gpu_before_workers_need_it(run, monkeypatch, device, has_used_gpu, loads):
    torch, load = Mock(**{"cuda.is_initialized.return_value": has_used_gpu}), Mock()
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "torch.cuda", torch.cuda)
    model = kept(1, outlives_job=True)(lambda: load())
    model()
    run(None, 1, Cost(100, device=device))
    model()
    assert (load.call_count, torch.cuda.empty_cache.call_count) == (loads, loads - 1)


def numbered(number):
    if number < 0:
        raise DamagedShardError("It is damaged.", "a/shard")
    return [Part(number, "part", 1)]


def test_only_work_for_an_encoder_is_handed_over_and_its_errors_come_back(workspace):
    other, taken = Engine(workspace, EngineSettings()), []
    engine = Engine(workspace, EngineSettings(), lambda job: taken.append(take_over(workspace, job, other.run)))

    def buckets(numbers, is_encoding):
        items = [Item(number, 10) for number in numbers]
        return [part.bucket for part in engine.map("test", numbered, items, "rows", Cost(1, is_encoding=is_encoding))]

    assert (buckets([1], False), buckets([], True), taken) == ([1], [], [])
    assert (buckets([3, 2], True), taken) == ([3, 2], [20])
    with pytest.raises(DamagedShardError) as raised:
        buckets([-1], True)
    assert raised.value.path == "a/shard"
    for job in ("gone", "..", "../scratch"):
        with pytest.raises(UserError, match="mount the workspace"):
            take_over(workspace, job, other.run)


@pytest.mark.parametrize(("setting", "device"), [("auto", "cuda"), ("cpu", "cpu")])
def test_engine_device_can_keep_a_job_off_the_gpus(run, setting, device):
    assert run(None, 1, Cost(100, device="cuda"), device=setting)[0].device == device


@pytest.mark.parametrize(("workers", "at_once"), [(None, 4), (1, 1), (2, 2), (64, 4)])
def test_small_work_obeys_engine_workers_and_gives_its_results_in_order(run, workers, at_once):
    together = threading.Barrier(at_once, timeout=60)

    def perform(number):
        together.wait()
        return number, threading.get_ident()

    numbers, threads = zip(*run(perform, 8, workers=workers), strict=True)
    assert (list(numbers), len(set(threads))) == (list(range(8)), at_once)


def test_small_work_for_a_network_stays_on_the_callers_thread(run):
    assert run(lambda number: threading.get_ident(), 3, Cost(1, seconds_to_load=10)) == [threading.get_ident()] * 3


def test_a_thread_sees_the_callers_context(run):
    variable = contextvars.ContextVar("run")
    variable.set("tonight's")
    assert run(lambda number: variable.get(), 3) == ["tonight's"] * 3


def test_an_error_is_raised_as_it_is_and_no_thread_is_left(run):
    def perform(number):
        raise UserError("Mend this.")

    before = set(threading.enumerate())
    with pytest.raises(UserError, match=r"^Mend this\.$"):
        run(perform, 20)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("weights", "most", "workers", "shares"),
    [
        ([1] * 6, 100, 3, [[1, 1]] * 3),
        ([1] * 4, 1.5, 2, [[1]] * 4),
        ([50, 1, 1, 0], 10, 1, [[50], [1, 1, 0]]),
        ([0, 0], 1, 2, [[0, 0]]),
        ([], 1, 2, [[]]),
    ],
)
def test_each_worker_gets_as_many_even_shares(weights, most, workers, shares):
    assert [weights[share] for share in even_shares(weights, most, workers)] == shares


def test_nothing_to_do_writes_nothing(run, workspace):
    assert run(None, 0, Cost(100)) == []
    assert not workspace.root.exists()
