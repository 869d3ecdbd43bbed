import itertools
import json
import shutil
import signal
import subprocess
import sys

import duckdb
import pytest

from flows.settings import settings_file
from model.errors import UserError
from pipelines.upgrade.upgrade import upgrade
from tests.archives import unpacked
from tests.files import saved
from tests.processes import query

# It dies just before it puts the nth file in place.
KILLED = """
import os, signal, sys
from pipelines.upgrade.upgrade import upgrade
from pipelines.workspace.workspace import Workspace

renames = []
def die(event, arguments):
    if event == "os.rename" and str(arguments[1]).startswith(sys.argv[1]):
        renames.append(arguments)
        if len(renames) == int(sys.argv[2]):
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
upgrade(Workspace(sys.argv[1]))
"""
RANKS = "SELECT as_of, product_id, review_id, score, display_rank FROM ranked_reviews ORDER BY ALL"


def files_in(workspace):
    """The warehouse notes when it was migrated, so it is compared by its rows."""
    files = [workspace.settings, workspace.state, *workspace.models.rglob("[!.]*.*")]
    return {file.relative_to(workspace.root): file.read_bytes() for file in files}


@pytest.mark.slow
def test_a_kill_at_any_step_loses_nothing(tmp_path):
    whole = unpacked("format-4", tmp_path / "whole")
    ranks = query(whole.root, RANKS)
    upgrade(whole)
    for step in itertools.count(1):
        workspace = unpacked("format-4", tmp_path / str(step))
        status = subprocess.call([sys.executable, "-c", KILLED, workspace.root, str(step)])
        assert query(workspace.root, RANKS) == ranks
        upgrade(workspace)
        assert (files_in(workspace), query(workspace.root, RANKS)) == (files_in(whole), ranks)
        if status != -signal.SIGKILL:
            break
    assert (status, step > 6) == (0, True)


def test_a_workspace_that_is_up_to_date_is_not_written(tmp_path):
    workspace = unpacked("format-4", tmp_path)
    upgrade(workspace)
    before = {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*")}
    upgrade(workspace)
    assert {file: file.stat().st_mtime_ns for file in tmp_path.rglob("*")} == before


def test_the_state_leaves_the_settings_and_the_comments_stay(workspace):
    workspace.root.mkdir()
    workspace.settings.write_text(
        '# Ours\n[sources]\nreviews = ["a"]  # nightly\nrecognised = {text = "Body"}\nrules = 2\n'
        '[model]\npinned = "m"\ncopied_from = "/shop"\n[plus]\nmatching = "never"\n[encoders]\ntop = 9\n'
    )
    before = settings_file.load_as_it_is(workspace)
    upgrade(workspace)
    assert settings_file.load(workspace) == before
    left = '# Ours [sources] reviews = ["a"] # nightly [model] pinned = "m" [plus] [encoders]'
    assert workspace.settings.read_text().split() == left.split()
    state = {"format": 1, "sources": {"recognised": {"text": "Body"}}, "model": {"copied_from": "/shop"}}
    assert json.loads(workspace.state.read_text()) == state


@pytest.mark.parametrize(("content", "message"), [('{"format": 2}', "format version 2"), ("[", "damaged.*remove it")])
def test_a_state_that_cannot_be_read_is_refused(workspace, content, message):
    workspace.root.mkdir()
    workspace.state.write_text(content)
    with pytest.raises(UserError, match=message):
        settings_file.load(workspace)


@pytest.mark.parametrize("saved_as", ["recognised", "map"])
def test_columns_that_only_their_usual_names_found_stay_as_they_were(tmp_path, premise, saved_as):
    """Release c8883af gave this review the id below."""
    workspace = unpacked("format-4", tmp_path)
    with duckdb.connect(workspace.warehouse) as warehouse:
        warehouse.execute("DELETE FROM reviews")
        warehouse.execute("INSERT INTO reviews (product_id, review_id, text) VALUES ('p', 'f5bc088acca15e88', 'Hi')")
    path = saved(tmp_path, "r.csv", "product_id,body,written,metaobject_handle\np,Hi,2 Mei 2024,review-1\n")
    workspace.settings.write_text(
        'ranker = "length"\nreport.nightly = false\n'
        f'[sources]\nreviews = ["r.csv"]\n{saved_as} = {{product_id = "product_id", text = "body"}}\n'
    )

    def ranked(*options):
        output = premise("rank", *options, workspace=tmp_path).stderr
        return query(tmp_path, "SELECT review_id, posted_at::DATE::VARCHAR FROM reviews"), output

    reviews, output = ranked()
    assert reviews == [("f5bc088acca15e88", None)]
    assert "--map review_id=metaobject_handle, which changes the review ids" in output
    assert ranked("--where", "body <> ''")[0] == reviews
    reviews, output = ranked("--map", "review_id=metaobject_handle")
    assert reviews == [("review-1", None)]
    assert "1 of the 1 earlier review ids are gone" in output
    assert ranked(path)[0] == [("review-1", "2024-05-02")]


def test_a_field_that_the_files_fill_from_different_columns_is_not_kept_empty(tmp_path):
    workspace = unpacked("format-4", tmp_path)
    shutil.rmtree(workspace.shards)
    workspace.settings.write_text('sources.recognised = {product_id = "product_id", text = "text"}')
    upgrade(workspace)
    recognised = settings_file.load(workspace).sources.recognised
    assert {field for field, column in recognised.items() if column == "NULL"} == {"title", "down_votes", "total_votes"}


@pytest.mark.parametrize("text", ["sources = 4", 'sources.recognised = "x"', "sources.rules = 1\nmodel = 4"])
def test_a_mistake_in_older_settings_gets_the_usual_message(tmp_path, text):
    workspace = unpacked("format-8", tmp_path)
    workspace.settings.write_text(text)
    upgrade(workspace)
    with pytest.raises(UserError, match="Bad setting"):
        settings_file.load(workspace)


@pytest.mark.parametrize("command", [["inspect"], ["sql", "SELECT 1", "--set", "ranker=length"]], ids=str)
def test_the_commands_that_write_nothing_do_not_upgrade(tmp_path, premise, command):
    workspace = unpacked("format-8", tmp_path)
    before = workspace.settings.read_bytes(), workspace.warehouse.read_bytes()
    premise(*command, workspace=tmp_path)
    assert (workspace.settings.read_bytes(), workspace.warehouse.read_bytes()) == before


def test_a_model_of_format_1_that_auto_chose_goes_on_ranking(tmp_path):
    workspace = unpacked("format-1", tmp_path)
    workspace.settings.write_text(workspace.settings.read_text().replace('ranker = "premise"', ""))
    upgrade(workspace)
    assert [(settings_file.load(workspace).model.pinned,)] == query(tmp_path, "SELECT DISTINCT model_id FROM runs")
