"""Copies local photos into a delivered folder, in two sizes. A copy is named for its content, never for its source."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from model.keys import file_key
from pipelines.delivery.document_names import PHOTOS
from pipelines.delivery.draft import Draft, Files
from pipelines.photos.cache import file_of
from pipelines.photos.small import jpeg_of, opened_photo
from pipelines.sources.values.photo_lists import URL

PIXELS, SMALL_PIXELS = 1280, 320
ON_THE_WEB = re.compile(r"(https?:)?//", re.IGNORECASE)


def small_of(photo: str) -> str:
    return f"{photo.removesuffix('.jpg')}.small.jpg"


class PhotoCopies:
    """The photos of one product. A source can name any file of this machine, so only those in `folders` are copied."""

    def __init__(self, draft: Draft, files: Files, downloads: Path, folders: Sequence[Path]) -> None:
        self._draft, self._files, self._downloads, self._folders = draft, files, downloads, folders
        self._delivered: dict[str, str | None] = {}
        self.refused: set[Path] = set()

    def file_of(self, address: str) -> Path:
        return file_of(self._downloads, address)

    def delivered(self, address: str) -> str | None:
        if re.match(URL, address):
            return address if ON_THE_WEB.match(address) else None
        if address not in self._delivered:
            self._delivered[address] = self._local(Path(address))
        return self._delivered[address]

    def _local(self, path: Path) -> str | None:
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # noqa: PTH113 (Path's raises for a long name)
            return None
        if not any(path.is_relative_to(one) or path.is_relative_to(one.resolve()) for one in self._folders):
            self.refused.add(path.parent)
            return None
        name = f"{PHOTOS}/{file_key(path).hex()}.jpg"
        if held := self._draft.held([name, small_of(name)]):
            self._files.update(held)
        elif photo := opened_photo(path, PIXELS):
            self._files.update(self._draft.add(name, jpeg_of(photo)))
            photo.thumbnail((SMALL_PIXELS, SMALL_PIXELS))
            self._files.update(self._draft.add(small_of(name), jpeg_of(photo)))
        return name if name in self._files else None
