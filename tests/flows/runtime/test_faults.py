"""Faults injected into real processes. None may hang, leave a process, or harm the published ranking."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from model.errors import UserError
from pipelines.catalogue import ingest
from pipelines.stages import score
from pipelines.stages.score import Score
from pipelines.workspace.locks import shared_lock
from tests import on_beam
from tests.processes import BIN, alive, descendants, eventually, query

RANKING = "SELECT * EXCLUDE (run_id) FROM top_reviews ORDER BY ALL"
WORKER = "sdk_worker_main"


@pytest.fixture
def second_night(shop):
    """One night is published and the sources have changed. Gives both nights' rankings, from clean runs."""
    shop.night("2025-03-01")
    shop.export([row | {"text": row["text"] + " More" * (number % 5)} for number, row in enumerate(shop.rows[5:])])
    twin = shutil.copytree(shop.root, shop.root.with_name("twin"))
    shop.night("2025-03-02", workspace=str(twin))
    return shop.query(RANKING), query(twin, RANKING)


@contextmanager
def ranking(shop, *prefix, environment=None):
    options = ["--as-of", "2025-03-02", "--set", "engine.workers=2", "--workspace", shop.root]
    with subprocess.Popen(
        [*prefix, *on_beam.PROGRAM, "score", "rank", *options],
        env=os.environ | (shop.environment if environment is None else environment),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background jobs ignore Ctrl-C.
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def beam_workers(process):
    assert process.poll() is None, process.stderr.read()
    try:
        return [child for child in descendants(process.pid) if child.cmdline()[-1:][0].endswith(WORKER)]
    except (psutil.Error, IndexError):
        return []


@pytest.mark.parametrize(("how", "is_direct"), [(signal.SIGKILL, False), (signal.SIGINT, True)])
def test_kill_9_or_ctrl_c_of_the_run(shop, with_server, second_night, how, is_direct):
    with ranking(shop, environment={} if is_direct else None) as process:
        eventually(lambda: beam_workers(process))
        family = descendants(process.pid)
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode != 0
    assert eventually(lambda: not alive(family), seconds=60)
    assert shop.query(RANKING) == second_night[0]
    shop.night("2025-03-02")
    assert shop.query(RANKING) == second_night[1]
    assert list((shop.root / "scratch").iterdir()) == []


def test_a_killed_worker_is_a_transient_error(shop, second_night):
    with ranking(shop) as process:
        victim = eventually(lambda: beam_workers(process))[-1]
        family = descendants(process.pid)
        victim.kill()
        log = process.communicate(timeout=300)[1]
    assert process.returncode == 0, log
    assert "Retry 1 of 2" in log
    assert not alive(family)
    assert shop.query(RANKING) == second_night[1]


def test_two_runs_at_once(shop, second_night):
    with ranking(shop) as one, ranking(shop) as other:
        logs = [process.communicate(timeout=300)[1] for process in (one, other)]
    assert (one.returncode, other.returncode) == (0, 0), logs
    assert sum("score: no new reviews" in log for log in logs) == 1
    assert shop.query(RANKING) == second_night[1]
    assert shop.query("SELECT count(*) FROM runs") == [(2,)]


def test_a_slow_run_cannot_publish_older_sources_over_newer_ones(shop, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.setattr(score, "score", real)
        shop.export(shop.rows[1:])
        shop.command("rank")
        return real(*arguments)

    real = score.score
    monkeypatch.setattr(score, "score", overtaken)
    shop.night()
    assert shop.query("SELECT count(*) FROM top_reviews") == [(143,)]


def test_clean_waits_for_a_run(shop):
    shop.night()
    with shared_lock(shop.workspace):
        clean = subprocess.Popen(
            [BIN / "premise", "clean", "--workspace", shop.root], stderr=subprocess.PIPE, text=True
        )
        assert "Waiting for the runs" in clean.stderr.readline()
    clean.communicate(timeout=120)
    assert clean.returncode == 0


# Runs a night on a small disk of its own that has this many kB free, then copies the workspace back.
ON_A_FULL_DISK = """
set -e; root=$1; free=$2; shift 2
cp -a "$root" "$root.before"; mount -t tmpfs -o size=$(($(du -sk "$root" | cut -f1) + free))k small "$root"
cp -a "$root.before/." "$root"; rm -r "$root.before"
"$@" || { cp -a "$root" "$root.after"; exit 1; }
"""


@pytest.mark.parametrize("free_kilobytes", [8, 2000])
def test_a_full_disk(shop, second_night, free_kilobytes):
    """With 8 kB the sources cannot be read. With 2 MB, only the warehouse's second copy lacks room."""
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "x", shop.root]).returncode
    ):
        pytest.skip("this system lets no user mount a small disk")
    with ranking(shop, "unshare", "-rm", "sh", "-c", ON_A_FULL_DISK, "sh", shop.root, str(free_kilobytes)) as process:
        log = process.communicate(timeout=300)[1]
    assert "Error: The disk is full" in log
    assert "Traceback" not in log
    assert "Retry" not in log
    shutil.rmtree(shop.root)
    Path(f"{shop.root}.after").rename(shop.root)
    assert shop.query(RANKING) == second_night[0]
    shop.night("2025-03-02")
    assert shop.query(RANKING) == second_night[1]


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def overwrite(path):
    path.write_bytes(bytes(path.stat().st_size))


def test_lost_and_damaged_shards_are_computed_again(shop):
    def night():
        counts = shop.night("2025-03-01").counts
        assert [row[:5] for row in shop.query(RANKING)] == [row[:5] for row in expected]
        return counts

    shop.set({"ranker": "premise"})
    shop.night("2025-03-01")
    expected, shards = shop.query(RANKING), shop.workspace.shards
    for harm in (truncate, Path.unlink):
        for store in ("catalogue", "tokens", "words", "scores", "sketches"):
            harm(min((shards / store).rglob("*.parquet")))
        assert 0 < night()["reviews_scored"] < 144
    for file in (min((shards / "scores").rglob("*.parquet")), *(shards / "sketches").rglob("*.parquet")):
        overwrite(file)
    shop.set({"retry.times": 1})
    shop.command("publish", "--force", "--as-of", "2025-03-01")  # An unchanged night reads none of them.
    assert 0 < shop.last("reviews_scored")[0] < 144
    for manifest in shards.rglob("manifest.json"):
        truncate(manifest)
    assert night()["reviews_scored"] == 0
    for manifest in shards.rglob("manifest.json"):
        manifest.write_text("{}")
    assert night()["reviews_scored"] == 0


def test_an_interrupted_stage_keeps_the_parts_that_it_finished(shop, monkeypatch):
    def only_one(*arguments):
        if done:
            raise UserError("Stopped.")
        done.append(real(*arguments))
        return done[0]

    real, done = Score.transform, []
    with monkeypatch.context() as patched:
        patched.setattr(Score, "transform", only_one)
        assert shop.flow("nightly-rank", settings={"engine.workers": 1}).is_failed()
    assert 0 < shop.night().counts["reviews_scored"] <= 144 - len(done[0])


@pytest.mark.parametrize(
    ("error", "attempts"),
    [(OSError(errno.ESTALE, "Stale file handle"), 3), (PermissionError(13, "No"), 1), (UserError("No"), 1)],
)
def test_transient_errors_are_retried_and_mistakes_are_not(shop, monkeypatch, error, attempts):
    def fail(*_, **__):
        seen.append(error)
        raise error

    seen = []
    monkeypatch.setattr(ingest, "ingest", fail)
    assert str(error) in shop.flow("nightly-rank").message
    assert len(seen) == attempts


def test_an_interrupted_training_resumes(shop, monkeypatch, caplog):
    def stop(*_):
        raise UserError("Stopped.")

    shop.set({"ranker": "premise", "training.dev_every": 2})
    with monkeypatch.context() as patched:
        patched.setattr("pipelines.training.train.judged_products", stop)
        assert shop.flow("train").is_failed()
    caplog.clear()
    shop.flow("train").result()
    assert "resum" in caplog.text
    assert "train: step 2" not in caplog.text
    assert not shop.workspace.checkpoints.exists()


@pytest.mark.parametrize("what", ["publish", "clean"])
def test_a_kill_at_each_step(shop, second_night, what):
    """Each child starts from what the last one left, so the one that survives has met all their debris."""
    shop.flow("ingest").result()
    shop.flow("score").result()
    command, seen = [sys.executable, Path(__file__).with_name("dying_publisher.py"), shop.root, what], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as children:
        while (status := int(children.stdout.readline())) != 0:
            assert status == -signal.SIGKILL
            seen.append(second_night.index(shop.query(RANKING)))
            print(file=children.stdin, flush=True)
    assert len(seen) > 10
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, what == "publish")
    assert shop.night("2025-03-02").counts["reviews_scored"] == 0
    assert shop.query(RANKING) == second_night[1]
    assert list(shop.root.glob(".next*")) == []
