import re
from pathlib import Path

import pytest

from flows.cli.arguments import overrides_of, sources_of
from flows.settings import settings_file
from flows.settings.settings import Settings, combine, flattened
from model.errors import UserError
from pipelines.workspace.state import is_state


def test_overrides_beat_the_file_which_beats_the_preset():
    saved = {"preset": "tiny", "network": {"top_k": 5, "text_size": 8}, "engine": {"workers": 3}}
    settings = combine(saved, overrides_of(["network.top_k=7", 'network.scales=["tokens"]', "engine.workers="]))
    network = settings.network
    assert (network.top_k, network.text_size, network.shared_size, network.scales) == (7, 8, 32, ("tokens",))
    assert settings.engine.workers is None
    assert saved["network"]["top_k"] == 5


@pytest.mark.parametrize(
    ("preset", "learning_rate", "top_k", "relevant"),
    [
        ("amazon-clothing", 1e-4, 96, 2),
        ("amazon-electronics", 5e-4, 128, 2),
        ("amazon-home", 5e-4, 64, 2),
        ("lazada-clothing", 1e-4, 96, 1),
        ("lazada-electronics", 5e-4, 96, 1),
        ("lazada-home", 1e-4, 128, 1),
    ],
)
def test_presets_carry_tables_9_and_10(preset, learning_rate, top_k, relevant):
    s = combine({"preset": preset}, {"embedding.path": "vectors.txt"})
    assert (s.training.learning_rate, s.network.top_k, s.labels.relevant) == (learning_rate, top_k, relevant)
    assert (s.network.text_size, s.network.photo_size, s.network.shared_size) == (128, 256, 128)
    assert (s.network.cluster_size, s.network.dropout, s.training.batch_products) == (4, 0.2, 32)
    assert s.training.least_positive(relevant) == 3


@pytest.mark.parametrize(("category", "batch"), [("clothing", 16), ("electronics", 16), ("home", 8)])
def test_presets_carry_table_11(category, batch):
    s = combine({"preset": f"amazon-{category}-bert"}, {})
    assert (s.ranker, s.training.batch_products, s.network.top_k) == ("premise-bert", batch, 128)
    assert (s.network.text_size, s.network.photo_size, s.network.shared_size) == (256, 512, 256)
    assert s.training.learning_rate == s.encoder.learning_rate == 1e-5


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("trainig.seed=1", r"no setting trainig.seed \(did you mean training.seed"),
        ("training.sed=1", r"no setting training.sed \(did you mean training.seed"),
        ("training.max_steps=many", "training.max_steps = 'many'.*integer"),
        ("training.max_steps=0", "max_steps must be at least 1"),
        ("training.learning_rate=nan", "learning_rate"),
        ("encoders.share=2", "share must be between 0 and 1"),
        ("network.heads=3", "heads must divide"),
        ("ranker=best", "'auto', 'premise-plus', 'premise-zero', 'premise', .* or 'random'"),
        ("ranker=oldest", "no published score may use a date"),
        ("schedule.hour=24", "schedule.hour"),
        ("schedule.timezone=Mars/Olympus", "no time zone"),
        ("sources.map.stars=x", "no field 'stars'"),
        ("preset=huge", "the presets are"),
        ("preset=amazon-home", "embedding.path"),
        ("ranker", "NAME=VALUE"),
    ],
)
def test_a_bad_setting_is_named(given, message):
    with pytest.raises(UserError, match=message):
        combine({}, overrides_of([given]))


def test_an_encoders_folder_on_the_command_line_starts_where_the_command_runs(tmp_path, monkeypatch):
    (tmp_path / "ours").mkdir()
    monkeypatch.chdir(tmp_path)
    found = combine({}, overrides_of(["encoders.text=ours", "encoders.photos=facebook/dinov2-base"])).encoders
    assert (found.text, found.photos) == (str(tmp_path / "ours"), "facebook/dinov2-base")


def test_saving_keeps_comments_and_odd_column_names(workspace):
    workspace.root.mkdir()
    workspace.settings.write_text("# Ours\n[schedule]\nhour = 4  # after the export\n", encoding="utf-8-sig")
    settings_file.save(
        workspace, sources_of(["/in/*.csv"], None, ['text=Review "body" = x', "products.title=name", "votes=up"])
    )
    settings_file.save(workspace, sources_of(None, None, ["votes="]) | {"preset": "tiny"})
    settings = settings_file.load(workspace)
    assert (settings.sources.map, settings.sources.products_map) == ({"text": 'Review "body" = x'}, {"title": "name"})
    assert (settings.schedule.hour, settings.preset) == (4, "tiny")
    assert "hour = 4  # after the export" in workspace.settings.read_text()


@pytest.mark.parametrize(
    "text",
    [
        '# Ours\nsources.reviews = ["a"]\nschedule = { hour = 4 }\n',
        '# Ours\nsources.reviews = ["a"]\nschedule.hour = 4\nsources.map.rating = "stars"\nranker = "length"',
        '# Ours\nsources = { reviews = ["a"] }\n[schedule]\nhour = 4\n',
        '# Ours\n[sources.map]\nrating = "stars"\n[schedule]\nhour = 4\n[sources]\nreviews = ["a"]\n',
    ],
)
def test_saving_changes_nothing_else_however_the_file_is_laid_out(workspace, text):
    workspace.root.mkdir()
    workspace.settings.write_text(text)
    changes = {"sources.recognised": {"text": "Body"}, "sources.map.votes": "up", "model.pinned": "m", "preset": "tiny"}
    expected = settings_file.load(workspace, changes)
    settings_file.save(workspace, changes)
    assert settings_file.load(workspace) == expected
    assert any("# Ours" in file.read_text() for file in workspace.root.glob("premise.toml*"))


def test_broken_toml_names_its_line(workspace):
    workspace.root.mkdir()
    workspace.settings.write_text("\nranker = premise\n")
    with pytest.raises(UserError, match="line 2"):
        settings_file.load(workspace)


def test_the_docs_list_exactly_the_settings():
    docs = Path(__file__).parents[3] / "docs"
    pages = [(docs / folder / "settings.md").read_text() for folder in ("reference", "research")]
    first_cells = re.findall(r"^\| (.+?) \|", "".join(pages).partition("## Presets")[0], re.MULTILINE)
    listed = re.findall(r"`([\w.]+)`", " ".join(first_cells))
    assert sorted(listed) == sorted(key for key, _ in flattened(Settings().model_dump()) if not is_state(key))


def test_premise_alone_reads_long_texts_unless_a_preset_or_the_user_says_otherwise():
    choices = [{}, {"ranker": "mcr"}, {"preset": "tiny"}, {"text.max_tokens": 64}]
    assert [combine({"ranker": "premise"}, one).text.max_tokens for one in choices] == [1024, 128, 128, 64]
