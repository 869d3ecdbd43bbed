"""The networks' stages on a Dask cluster whose workers see neither the workspace nor the photos. Shards are in S3."""

import json
import os
import re
import subprocess

import pytest
from distributed import Client

from pipelines.demo.synthetic import write_catalogue
from tests.cluster import Cluster
from tests.processes import BIN, descendants, eventually, query, run
from tests.tiny_encoders import as_options, write_encoders

pytestmark = pytest.mark.integration

SETTINGS = 'ranker = "premise"\npreset = "tiny"\ntraining.max_steps = 4\nphotos.size = 64\nnetwork.top_k = 6000\n'
SCORES = "SELECT score FROM top_reviews ORDER BY product_id, review_id"


@pytest.fixture
def shards_url(s3):
    return s3.url("shards")


def test_a_cluster_with_no_shared_disk_loses_a_worker_and_gives_the_local_result(
    tmp_path, shards_url, prefect_server, premise
):
    def command(*arguments, **options):
        return run("premise", *arguments, environment=prefect_server, cwd=private, **options)

    private = tmp_path / "private"
    write_catalogue(private / "shop", products=12, reviews=10)
    for name, settings in (("local", SETTINGS), ("workspace", f"shards.url = {json.dumps(shards_url)}\n")):
        (private / name).mkdir()
        (private / name / "premise.toml").write_text(settings)
    encoders = as_options(write_encoders(private))
    premise("rank", "shop", *encoders, workspace="local", cwd=private)
    expected = [score for (score,) in query(private / "local", SCORES)]

    blind = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs empty "$0" && exec "$@"', str(private)]
    with Cluster(tmp_path) as cluster:
        workers = [cluster.add_worker(name, "--nthreads", "2", prefix=blind, OMP_NUM_THREADS="1") for name in "ab"]
        on_dask = ["--set", "engine.runner=dask", "--set", f"engine.address={cluster.address}"]
        unshared = command("regions", "--force", "--workspace", "local", *on_dask, status=1)
        assert "shards.url" in unshared.stderr

        rank = [BIN / "premise", "rank", "shop", "--model", "local", *encoders, *on_dask]
        log = tmp_path / "rank.log"
        with (
            log.open("w") as output,
            subprocess.Popen(rank, cwd=private, env=os.environ | prefect_server, stderr=output) as ranking,
            Client(cluster.address) as client,
        ):
            addresses = {info["name"]: address for address, info in client.scheduler_info()["workers"].items()}
            eventually(lambda: "score: " in log.read_text() or ranking.poll() is not None)
            assert ranking.poll() is None, log.read_text()
            eventually(lambda: client.processing()[addresses["a"]])
            descendants(workers[0].pid)[0].kill()
        assert ranking.returncode == 0, log.read_text()
    stages = {"regions", "score", "pages", "claims", "topics", "embed", "encode-photos"}
    assert set(re.findall(r"([\w-]+): [\d,]+ [\w ]+, on dask", log.read_text())) == stages
    assert query(private / "workspace", "SELECT flags FROM runs") == [(None,)]
    assert "Retry" not in log.read_text()
    assert [score for (score,) in query(private / "workspace", SCORES)] == pytest.approx(expected, abs=1e-4)
    assert not (private / "workspace" / "shards").exists()

    command("clean", *encoders)
    printed = command("rank", *encoders).stdout
    assert all(f"{count} 0" in printed for count in ("reviews_scored", "texts_embedded", "photos_encoded"))
    assert "behind" not in command("status").stdout
    assert (
        "AWS_* variables"
        in run("premise", "status", environment={"AWS_SECRET_ACCESS_KEY": "wrong"}, cwd=private, status=1).stderr
    )
