from PIL import Image

from pipelines.photos import files
from pipelines.photos.settings import PhotoSection
from pipelines.stages.usable_photos import found_photos
from tests.files import ingested, write_csv


def test_a_later_night_opens_only_the_files_that_changed_or_were_no_photo(workspace, tmp_path, monkeypatch):
    for shade in range(5):
        Image.new("L", (4, 4), shade).save(tmp_path / f"{shade}.png")
    (tmp_path / "page.png").write_text("<html>404</html>")
    addresses = [*(f"{name}.png" for name in (*range(5), "page", "gone")), "https://photos.invalid/a.png"]
    rows = [{"product_id": "p", "text": f"Photo {number}", "photos": one} for number, one in enumerate(addresses)]
    catalogue = ingested(workspace, write_csv(tmp_path / "reviews.csv", rows))
    monkeypatch.setattr(files, "FILES_AT_ONCE", 3)
    opened = []
    for name in ("file_key", "problem_in_header"):
        read = getattr(files, name)
        monkeypatch.setattr(files, name, lambda path, read=read: opened.append(path.stem) or read(path))

    def night():
        opened.clear()
        return found_photos(workspace, catalogue, 4, PhotoSection())

    first = night()
    assert first.statuses == {"ok": 5, "not an image": 1, "missing": 1, files.NOT_FETCHED: 1}
    assert (night(), opened) == (first, ["page"])

    # As an earlier release left it.
    earlier = files.last_seen(workspace.shard_folder).drop_columns("header")
    (workspace.shard_folder / "photos").write(files.LAST_SEEN, earlier)
    assert (night(), len(opened)) == (first, 6)

    Image.new("L", (40, 40), 9).save(tmp_path / "3.png")
    assert night().usable != first.usable
    assert sorted(opened) == ["3", "3", "page"]
