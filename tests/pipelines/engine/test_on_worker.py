"""What a worker does with an item, and what one that outlives a job keeps. No Beam runs here."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from model.errors import StageError
from pipelines.engine.caches import forget, kept
from pipelines.engine.on_worker import VERSION, PickledPerform, handle, prepare
from pipelines.engine.settings import EngineSettings
from pipelines.engine.staged_files import SETS_KEPT, StagedFiles, release_opened
from pipelines.engine.stored_items import ITEMS, store_items
from pipelines.engine.work import Job, Receipt
from pipelines.shards.folder import MANIFEST, ShardFolder


@pytest.fixture
def job(tmp_path):
    folder = ShardFolder.at(tmp_path / "job")
    folder.write_manifest({})
    return Job(PickledPerform(pickle.dumps(str.encode), folder), 1, 1, folder, EngineSettings(), "cpu", (), tmp_path)


def result_of(job, number):
    return Receipt.parsed(job.receipts.read_bytes(f"{number}.receipt")).checked_result("test")


def test_an_item_that_has_its_receipt_is_not_done_again(job):
    second = store_items(["one", "two\nlines"], job)[1]
    handle(second, job)
    job.receipts.remove(ITEMS)
    handle(second, job)
    assert result_of(job, 1) == b"two\nlines"


def test_an_item_that_was_changed_in_the_store_is_refused(job):
    (item,) = store_items(["fine"], job)
    job.receipts.write_bytes(ITEMS, pickle.dumps("else"))
    handle(item, job)
    with pytest.raises(StageError, match="was changed while the job ran"):
        result_of(job, 0)


def test_a_worker_of_another_version_or_without_the_shards_says_so(job):
    (item,) = store_items(["fine"], job)
    assert prepare(job.receipts, VERSION) is None
    assert f"runs premise-rank {VERSION}, not 0.1" in prepare(job.receipts, "0.1")
    job.receipts.remove(MANIFEST)
    assert "shards.url" in prepare(job.receipts, VERSION)
    with pytest.raises(StageError, match=r"shards\.url"):
        handle(item, job)


def test_only_what_outlives_a_job_is_not_loaded_again():
    of_job, lasting = kept(1)(lambda: object()), kept(1, outlives_job=True)(lambda: object())
    before = of_job(), lasting()
    assert of_job() is before[0]
    forget()
    assert (of_job() is before[0], lasting() is before[1]) == (False, True)


def test_fetched_files_last_while_an_item_uses_them_and_go_with_the_job(tmp_path):
    (photo := tmp_path / "photo").write_text("pixels")
    own, *others = (
        StagedFiles.send(ShardFolder.at(tmp_path / str(n)), tmp_path, [photo]) for n in range(SETS_KEPT + 1)
    )
    folder = own.opened()
    with ThreadPoolExecutor(1) as thread:
        last = list(thread.map(StagedFiles.opened, others))[-1]
    assert last.exists()
    forget()
    assert not last.exists()
    assert (folder / "photo").read_text() == "pixels"
    release_opened()
    assert not folder.exists()
