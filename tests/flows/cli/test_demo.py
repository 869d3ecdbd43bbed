from flows.settings import settings_file
from pipelines.workspace.workspace import Workspace
from tests.files import write_csv
from tests.processes import query, run


def test_the_demo_needs_no_server_and_leaves_no_trace_in_a_later_real_ranking(tmp_path, premise):
    workspace = tmp_path / "workspace"
    done = run("premise", "demo", cwd=tmp_path)
    assert "Points on synthetic test products" in done.stdout
    assert all(count in done.stdout for count in ("photos_usable", "photos_encoded", "texts_embedded"))
    assert query(workspace, "SELECT flags FROM runs") == [(None,)]
    assert query(workspace, "SELECT ranker, is_synthetic, reviews_ranked FROM runs") == [("premise-plus", True, 1938)]
    assert "has less junk" in done.stdout.partition("Our page is better than most votes first: ")[2]
    assert "A full jug boils" in (workspace / "shop.html").read_text()

    mine = write_csv(tmp_path / "mine.csv", [{"product_id": "007", "text": "Mine."}])
    done = premise("rank", mine, "--as-of", "2024-01-01", "--set", "encoders.enabled=false", workspace=workspace)
    assert "too few votes" in done.stdout
    assert query(workspace, "SELECT ranker, is_synthetic FROM runs") == [("premise-zero", False)]
    assert query(workspace, "SELECT product_id FROM products") == [("007",)]
    assert settings_file.load(Workspace(workspace)).preset is None
    assert not (workspace / "synthetic" / "site" / "products" / "007.json").exists()
