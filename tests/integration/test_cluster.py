"""Whole nights on a Dask cluster whose hosts share neither a network stack nor a disk. The shards are in S3."""

import csv
import json
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from benchmarks.hosts import Network
from benchmarks.services import AWS_VARIABLES, Cluster, seaweedfs
from pipelines.demo.synthetic import write_catalogue
from tests import on_beam
from tests.files import write_csv
from tests.processes import descendants, eventually, query
from tests.same_tables import assert_same_tables
from tests.tiny_encoders import as_options, write_encoders

pytestmark = pytest.mark.integration

PLUS = "--set", "ranker=premise-plus"
NETWORK = {"ranker": "premise", "preset": "tiny", "training.max_steps": 4, "network.top_k": 6000}
WATCHED = "--nthreads=1", f"--preload={Path(__file__).with_name('watched_worker.py')}"
FIRST_DAY, SECOND_DAY = "2026-01-01", "2026-01-02"
RUNS = "SELECT ranker, flags FROM runs ORDER BY as_of"
STAGES = {"ingest", "screen", "pasted", "tokenize", "embed", "encode-photos", "score", "topics", "pages", "claims"}


def write_settings(workspace, settings):
    workspace.mkdir(exist_ok=True)
    (workspace / "premise.toml").write_text("".join(f"{key} = {json.dumps(settings[key])}\n" for key in settings))


def change_the_shop(folder):
    """Some reviews go, some get another text, and some photos' files get other content."""
    with (folder / "reviews.csv").open() as file:
        rows = list(csv.DictReader(file))
    for row, other in zip(rows[::7], rows[3::7], strict=False):
        row["text"] += f" {other['text'][:60]}"
    write_csv(folder / "reviews.csv", rows[2:])
    for path in sorted((folder / "photos").iterdir())[::3]:
        Image.open(path).rotate(90).save(path)


def stages_on_dask(log):
    started = re.findall(r"^[\d:]+ ([\w -]+): [\d,]+ [^\n]*, on (.+)$", log, re.MULTILINE)
    # The sources are read on the flow's own host, by its local runner.
    assert {stage for stage, runner in started if runner != "dask"} <= {"ingest"}
    return {stage for stage, runner in started if runner == "dask"}


def test_a_cluster_with_no_shared_disk_changes_a_worker_and_gives_the_local_tables(tmp_path, premise):
    shop, local, remote, temporary = (tmp_path / name for name in ("shop", "local", "remote", "temporary"))
    log = tmp_path / "flow.log"
    temporary.mkdir()

    @contextmanager
    def flow(*arguments, status=0, **variables):
        """Runs a command on the flow's host, with every job sent to the cluster."""
        command = [*network.main.prefix, *on_beam.PROGRAM, "all", *map(str, arguments), "--workspace", remote]
        environment = os.environ | AWS_VARIABLES | {"TMPDIR": str(temporary)} | variables
        with (
            log.open("w") as output,
            subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
        ):
            try:
                yield process
                assert process.wait(600) == status, log.read_text()
            finally:
                process.kill()
        assert not re.search("Retry|Traceback|WARNING", log.read_text()), log.read_text()

    def add_worker(name, **environment):
        leader = cluster.add_worker(name, *WATCHED, host=network.add_host(), environment=environment)
        return descendants(leader.pid)[0]

    def disk_of(process):
        return Path(f"/proc/{process.pid}/root{tmp_path}")

    def done_by(name):
        return re.findall(r"^did (\S+)", cluster.log(name), re.MULTILINE)

    with (
        Network(tmp_path) as network,
        seaweedfs(tmp_path, network.main) as store,
        Cluster(tmp_path, network.add_host()) as cluster,
    ):
        write_catalogue(shop, products=12, reviews=10)
        shared = write_encoders(tmp_path) | {"shards.buckets": 6, "photos.size": 64}
        write_settings(local, shared)
        on_dask = {"engine.runner": "dask", "engine.address": cluster.address}
        write_settings(remote, shared | on_dask | {"shards.url": f"s3://shop/shards?{store.options}"})
        premise("rank", shop, *PLUS, "--as-of", FIRST_DAY, workspace=local)
        doomed, lasting = add_worker("doomed", HANG="1"), add_worker("lasting")

        with flow("rank", shop, *PLUS, "--as-of", FIRST_DAY) as ranking:
            eventually(lambda: "hangs in" in cluster.log("doomed") or ranking.poll() is not None)
            assert ranking.poll() is None, log.read_text()
            late = add_worker("late")
            hosts = [ranking, descendants(cluster.scheduler.pid)[0], doomed, lasting, late]
            for kind in ("net", "mnt"):
                assert len({Path(f"/proc/{host.pid}/ns/{kind}").readlink() for host in hosts}) == len(hosts)
            for hidden in (shop, local, remote, temporary, tmp_path / "objects", Path(shared["encoders.text"])):
                assert [(disk_of(host) / hidden.name).exists() for host in hosts] == [True] + [False] * 4
            doomed.kill()
        assert stages_on_dask(log.read_text()) >= STAGES
        found = assert_same_tables(remote, local, FIRST_DAY)
        assert all(found[table] for table in ("top_reviews", "reasons", "review_topics"))
        (interrupted,) = re.findall(r"^hangs in (\S+)", cluster.log("doomed"), re.MULTILINE)
        assert interrupted in done_by("lasting") + done_by("late")
        done = [item for name in ("doomed", "lasting", "late") for item in done_by(name)]
        assert len(done) == len(set(done))
        assert done_by("late")

        # The same workers then get other rows, and a network.
        change_the_shop(shop)
        premise("rank", *as_options(NETWORK), "--as-of", SECOND_DAY, workspace=local)
        with flow("rank", "--model", local, "--as-of", SECOND_DAY):
            pass
        assert stages_on_dask(log.read_text()) >= STAGES | {"tokenize-words", "embed-words", "regions"}
        found = assert_same_tables(remote, local, SECOND_DAY)
        assert all(found[table] for table in ("top_reviews", "photos"))
        assert query(remote, RUNS) == query(local, RUNS)
        assert [ranker for ranker, _ in query(remote, RUNS)] == ["premise-plus", "premise"]
        assert not (remote / "shards").exists()
        assert [list(disk_of(worker).glob("premise-*")) for worker in (lasting, late)] == [[], []]

        with flow("clean"):
            pass
        with flow("rank", "--as-of", SECOND_DAY):
            pass
        assert all(f"{stage}: no new" in log.read_text() for stage in ("regions", "score", "embed", "encode-photos"))
        with flow("status", status=1, AWS_SECRET_ACCESS_KEY="wrong"):
            pass
        assert "AWS_* variables" in log.read_text()
