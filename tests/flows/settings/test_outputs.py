from pathlib import Path

import pytest

from flows.settings import settings_file
from flows.settings.outputs import require_free
from model.errors import UserError
from pipelines.workspace.workspace import Workspace


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("data [1]/a.csv", "dated/1.csv", "far/b.csv", "far/deep/c.csv", "p.csv", "shop.db", "w2/premise.toml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    links = {"latest.csv": "dated/1.csv", "data [1]/b.csv": "far/b.csv", "data [1]/deep": "far/deep", "to": "data [1]"}
    for link, target in links.items():
        Path(link).symlink_to(tmp_path / target)
    Path("hard.csv").hardlink_to("p.csv")
    workspace = Workspace("w")
    reviews = ["../data [1]", "../latest.csv", "../later/*.txt", "../absent.html", "sqlite:///../shop.db"]
    changes = {"sources.reviews": reviews, "sources.products": "../p.csv", "export.to": "sqlite:///../pages.db"}
    settings_file.save(workspace, changes | {"mistyped": 1})
    return workspace


SOURCES = ["p.csv", "hard.csv", "latest.csv", "dated/1.csv", "far/b.csv", "to/a.csv", "shop.db", "shop.db-wal"]
WOULD_BE_SOURCES = ["data [1]/top.csv", "to/new/top.parquet", "far/deep/top.jsonl", "later/top.txt", "absent.html"]
OWN = ["w/premise.toml", "w/topics.csv", "w/models/current.json", "w/shards/a/b.csv", "w2/overrides.csv", "pages.db"]


@pytest.mark.parametrize("name", [*SOURCES, *WOULD_BE_SOURCES, *OWN, "dated"])
def test_what_is_read_or_would_be_is_no_output(shop, name):
    with pytest.raises(UserError, match="must not be replaced"):
        require_free(shop, Path(name))


@pytest.mark.parametrize(
    "name", ["top.csv", "to/page.html", "dated/2.csv", "far/top.csv", "later/top.csv", "w/report.html", "w/out/top.csv"]
)
def test_any_other_file_is(shop, name):
    require_free(shop, Path(name))
    with pytest.raises(UserError, match="sources"):
        require_free(shop, Path(name), {"sources.reviews": [str(Path(name).absolute())]})
