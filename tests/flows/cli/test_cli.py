"""The `premise` command as users run it, against one real Prefect server."""

import json
import shutil
import subprocess
import sys

import httpx
import pyarrow.parquet as pq
import pytest

from benchmarks.services import free_port
from pipelines.demo.synthetic import write_catalogue
from tests.files import read_csv, write_csv
from tests.processes import query, run

QUICK = 'ranker = "premise"\npreset = "tiny"\n[training]\nmax_steps = 100\n[shards]\nbuckets = 2\n'
QUICK += "[encoders]\nenabled = false\n"
NO_ENCODERS = ["--set", "encoders.enabled=false"]
SCORES = "SELECT product_id, review_id, score FROM top_reviews ORDER BY ALL"


@pytest.fixture(scope="module")
def first_night(prefect_server, tmp_path_factory):
    """Ranked by a fresh process."""
    folder = tmp_path_factory.mktemp("cli")
    write_catalogue(folder / "shop", photos=False)
    rows = read_csv(folder / "shop" / "reviews.csv")
    write_csv(folder / "shop" / "reviews.csv", [{"applause": row.pop("votes"), **row} for row in rows])
    (folder / "w").mkdir()
    (folder / "w" / "premise.toml").write_text(QUICK)
    (folder / "model.py").write_text("raise SystemExit('a file of the user was imported')")
    arguments = [
        "shop/reviews.csv",
        "--products",
        "shop/products.csv",
        "--map",
        "votes=applause",
        "--as-of",
        "2024-07-01",
    ]
    return folder, run("premise", "rank", *arguments, "--workspace", "w", environment=prefect_server, cwd=folder)


@pytest.fixture
def ranked(first_night, tmp_path):
    return shutil.copytree(first_night[0] / "w", tmp_path / "w")


def last_run(workspace, columns):
    return query(workspace, f"SELECT {columns} FROM runs ORDER BY finished_at DESC")[0]


def test_rank_trains_publishes_and_reports_beside_the_baselines(first_night):
    folder, done = first_night
    read, late, ranked = last_run(folder / "w", "rows_read, rows_after_as_of, reviews_ranked")
    assert read == late + ranked == 1920 > ranked > 0
    found = dict(query(folder / "w", "SELECT ranker, value FROM metrics WHERE split = 'test' AND metric = 'map'"))
    assert found.keys() == {"premise", "length", "random"}
    assert found["premise"] > found["random"] + 0.1
    assert f"{100 * found['premise']:.1f}" in done.stdout
    assert "train: step 100" in done.stderr
    assert "train: step" not in done.stdout


def test_the_runs_page_shows_counts_metrics_and_the_log(first_night, prefect_server):
    run_id, ranked = last_run(first_night[0] / "w", "run_id, reviews_ranked")
    api, of_run = prefect_server["PREFECT_API_URL"], {"flow_run_id": {"any_": [run_id]}}
    page = {a["key"]: a["data"] for a in httpx.post(f"{api}/artifacts/filter", json={"artifacts": of_run}).json()}
    assert {"count": "reviews_ranked", "value": ranked} in json.loads(page["nightly-rank-counts"])
    assert {row["ranker"] for row in json.loads(page["nightly-rank-metrics"])} == {"premise", "length", "random"}
    assert "| lead over length |" in page["nightly-rank-summary"]
    lines = httpx.post(f"{api}/logs/filter", json={"logs": of_run}).json()
    assert any(line["message"].startswith("train: step 100") for line in lines)


def test_later_runs_need_no_arguments_and_set_lasts_one_run(premise, ranked):
    model, late = last_run(ranked, "model_id, rows_after_as_of")
    premise("rank", "--set", "ranker=length", workspace=ranked)
    assert last_run(ranked, "ranker") == ("length",)
    assert "train:" not in premise("rank", workspace=ranked).stderr
    found_model, scored = last_run(ranked, "model_id, reviews_scored")
    assert found_model == model
    assert 0.9 * late < scored <= late


def test_a_bad_file_gives_one_message_and_changes_nothing(premise, ranked, tmp_path):
    before = [(ranked / name).read_bytes() for name in ("premise.toml", "warehouse.duckdb")]
    bad = write_csv(tmp_path / "bad.csv", [{"thing": "p", "text": "hi"}])
    named = premise("rank", bad, workspace=ranked, status=1)
    in_the_flow = premise("rank", "--set", f'sources.reviews=["{bad}"]', workspace=ranked, status=1)
    for done in (named, in_the_flow):
        assert done.stdout == ""
        assert done.stderr.count("No product column") == 1
    assert [(ranked / name).read_bytes() for name in ("premise.toml", "warehouse.duckdb")] == before


def test_the_stages_one_by_one_give_the_ranking_of_the_whole_flow(premise, first_night, tmp_path):
    folder, _ = first_night
    (tmp_path / "premise.toml").write_text(QUICK)
    assert "rows_read 1,920" in premise("ingest", folder / "shop", "--map", "votes=applause", workspace=tmp_path).stdout
    assert "premise train" in premise("score", workspace=tmp_path, status=1).stderr
    first = premise("tokenize", workspace=tmp_path).stdout
    assert premise("tokenize", "--force", workspace=tmp_path).stdout == first != "texts_split_into_words 0\n"
    assert "texts_split_into_words 0, words_embedded 1" in premise("embed", workspace=tmp_path).stdout
    assert "photos_detected 0" in premise("regions", workspace=tmp_path).stdout
    assert "On dev, length" in premise("train", workspace=tmp_path).stdout
    premise("score", "--as-of", "2024-07-01", workspace=tmp_path)
    premise("publish", "--as-of", "2024-07-01", workspace=tmp_path)
    assert last_run(tmp_path, "reviews_scored") == (0,)
    assert query(tmp_path, SCORES) == query(folder / "w", SCORES)


def test_model_is_copied_and_pinned_until_train(premise, first_night, ranked, tmp_path):
    shop, other = first_night[0] / "shop", tmp_path / "other"
    expected, model = query(ranked, SCORES), last_run(ranked, "model_id")
    premise("rank", shop, "--model", ranked, "--as-of", "2024-07-01", *NO_ENCODERS, workspace=other)
    shutil.rmtree(ranked)
    found = query(other, SCORES)
    assert [row[2] for row in found] == pytest.approx([row[2] for row in expected], abs=1e-4)
    assert query(other, "FROM metrics") == []

    assert "train:" not in premise("rank", "--map", "votes=applause", *NO_ENCODERS, workspace=other).stderr
    assert last_run(other, "model_id") == model

    (glove := tmp_path / "glove.txt").write_text("the 1 0 0\nlid 0 1 0\ncord 0 0 1\n")
    quick = ["ranker=premise", "preset=tiny", "training.max_steps=2", f"embedding.path={glove}"]
    premise("train", *(word for setting in quick for word in ("--set", setting)), workspace=other)
    assert "pinned" not in (other / "premise.toml").read_text()
    assert "train:" not in premise("rank", *NO_ENCODERS, workspace=other).stderr
    assert last_run(other, "ranker") == ("premise",)
    assert last_run(other, "model_id") != model


def test_auto_keeps_the_better_model_and_a_lost_one_does_not_stop_training(premise, ranked, first_night, tmp_path):
    auto = ["--set", "ranker=auto"]
    premise("rank", *auto, workspace=ranked)
    ranker, good, reason = last_run(ranked, "ranker, model_id, ranker_reason")
    assert ranker == "premise-plus"
    assert last_run(first_night[0] / "w", "model_id")[0] in reason

    done = premise("train", *auto, "--set", "training.max_reviews=1", workspace=ranked)
    assert f"model {good}: kept in place of the new premise-plus-" in done.stdout
    (line,) = [line for line in premise("models", workspace=ranked).stdout.splitlines() if "current" in line]
    assert good in line

    (ranked / "models" / good / "whole.txt").unlink()
    assert (
        "judged against the baselines alone"
        in premise("train", *auto, "--set", "training.seed=1", workspace=ranked).stderr
    )


def test_an_export_ranks_with_no_map_and_its_mapping_is_printed_and_kept(premise, tmp_path):
    person = {"reviewer_name": "Customer Zero", "reviewer_email": "zero@example.com", "ip_address": "192.0.2.7"}
    comments = {1: "Holds tea", 5: "Holds tea for six people, and keeps it warm"}
    rows = [{"Product Name": "Pot", "Comment": text, "Likes": likes, **person} for likes, text in comments.items()]
    export, workspace = write_csv(tmp_path / "export.csv", rows), tmp_path / "w"
    seen = run("premise", "inspect", export, "--workspace", workspace).stdout
    assert all(part in seen for part in ("text=Comment", "Holds tea", "rows_read 2", "4 to 7", "1 products could be"))
    assert not workspace.exists()

    printed = premise("rank", export, *NO_ENCODERS, workspace=workspace).stdout
    assert "product_id=Product Name, text=Comment, votes=Likes" in printed
    assert '"text": "Comment"' in (workspace / "state.json").read_text()
    write_csv(export, [row | {"Review": "A likelier name, added later"} for row in rows])
    premise("rank", *NO_ENCODERS, workspace=workspace)
    assert query(workspace, "SELECT product_title, left(text, 9), votes FROM top_reviews") == [
        ("Pot", "Holds tea", 5),
        ("Pot", "Holds tea", 1),
    ]
    tables = [pq.read_table(file).to_pylist() for file in workspace.rglob("*.parquet")]
    tables += [query(workspace, f"FROM {name}") for (name,) in query(workspace, "SHOW TABLES")]
    stored = seen + str(tables) + "".join(file.read_text() for file in workspace.rglob("*.json"))
    assert "Holds tea" in str(tables)
    assert not any(value in stored for value in person.values())


def test_sql(first_night):
    def sql(*arguments, **options):
        return run("premise", "sql", *arguments, "--workspace", first_night[0] / "w", **options)

    assert sql("-- A comment\nSELECT count(*) AS n FROM products", "--format", "csv").stdout == "n\n80\n"
    assert json.loads(sql("-", "--format", "json", input="SELECT ranker FROM runs").stdout) == [{"ranker": "premise"}]
    assert sql("--example", "top_reviews", "--var", "product_id=synthetic-007").stdout.count("synthetic-007") == 5
    assert sql("SELECT current_setting('enable_progress_bar') AS bar", "--format", "csv").stdout == "bar\nFalse\n"
    assert "read-only" in sql("DELETE FROM runs", status=1).stderr
    assert "nowhere" in sql("FROM nowhere", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank"], "no review files yet"),
        (["rank", "absent.csv"], "matches no file"),
        (["rank", "--as-of", "1/2/2024"], "YYYY-MM-DD"),
        (["rank", "--set", "rankr=length"], "did you mean ranker"),
        (["sql", "SELECT 1"], "no warehouse"),
    ],
)
def test_mistakes_give_one_line_and_make_no_workspace(tmp_path, arguments, message):
    (line,) = run("premise", *arguments, cwd=tmp_path, status=1).stderr.splitlines()
    assert message in line
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_does_not_answer_is_named(ranked, prefect_server):
    environment = prefect_server | {"PREFECT_API_URL": f"http://127.0.0.1:{free_port()}/api"}
    assert "PREFECT_API_URL" in run("premise", "rank", "--workspace", ranked, environment=environment, status=1).stderr


def test_the_demo_leaves_real_reviews_alone(premise, ranked):
    assert "holds your own reviews" in premise("demo", workspace=ranked, status=1).stderr


def test_a_night_compiles_the_patterns_for_texts_only_once_it_has_new_rows():
    code = "import sys, flows.nightly_rank_flow; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.endswith((".plain_text", ".personal_details"))] == []


def test_help_and_sql_import_no_heavy_library():
    code = "import sys, flows.cli.app, pipelines.warehouse.query; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"torch", "prefect", "apache_beam", "pyarrow", "numpy", "pydantic", "gensim"} == set()


def test_explaining_by_trees_imports_no_network_and_none_of_the_libraries_that_others_would_like():
    code = (
        "import sys, pyarrow; from flows.cli.app import app; app(['explain', '--help'], standalone_mode=False); "
        "import flows.cli.explain, flows.reports.pages.explanation, model.explanation.of_trees; pyarrow.array([1]); "
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert loaded & {"lightgbm", "torch", "transformers", "gensim", "sklearn", "pandas", "prefect"} == {"lightgbm"}
