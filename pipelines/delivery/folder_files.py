"""Makes the files of a delivered folder. A product's are made again only if something that they show has changed."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from model.keys import fingerprint
from model.progress import Progress, log
from pipelines.delivery import fragment
from pipelines.delivery.document import document_of, with_photos
from pipelines.delivery.document_names import NOTICE, PHOTOS, html_of, later_name
from pipelines.delivery.draft import Draft, Files
from pipelines.delivery.notice import notice_of
from pipelines.delivery.pages import Page, read_pages
from pipelines.delivery.photo_copies import PhotoCopies, small_of
from pipelines.delivery.places import Places
from pipelines.delivery.settings import Destination
from pipelines.delivery.words import WORDS, Words
from pipelines.photos.cache import file_of
from pipelines.sources.values.languages import code_of
from pipelines.workspace import atomic
from pipelines.workspace.queries import sql

VERSION = 1
ON_A_LATER_PAGE = 50
# Only photos gain by threads.
MAKERS = 4
PRODUCTS_AT_ONCE = 32


@dataclass(frozen=True)
class FolderFiles:
    places: Places
    settings: Destination
    is_balanced: bool
    downloads: Path
    photo_folders: list[Path]
    memory: Path  # in the workspace: each product's files, and a hash of what they were made of

    def make(self, names: dict[str, str], draft: Draft) -> dict[str, Files]:
        """Takes the name of each product's document, and returns each product's files."""
        bases, remembered = self._bases(names), self._remembered()
        made = {
            product: files
            for product, (basis, files) in remembered.items()
            if bases.get(product) == basis and files.items() <= draft.intact.items()
        }
        changed = [product for product in names if product not in made]
        refused: set[Path] = set()

        def make_one(page: Page) -> None:
            product = page.head["product_id"]
            made[product] = {}
            photos = PhotoCopies(draft, made[product], self.downloads, self.photo_folders)
            for name, content in self._contents(page, names[product], photos).items():
                made[product].update(draft.add(name, content.encode()))
            refused.update(photos.refused)

        if changed:
            pages, progress = read_pages(self.places.warehouse, changed), Progress("deliver", "pages", len(names))
            with ThreadPoolExecutor(MAKERS) as threads:
                while list(threads.map(make_one, islice(pages, PRODUCTS_AT_ONCE))):
                    progress.reach(len(made))
        if refused:
            log.warning(
                "The photos in %s were not delivered, since they lie outside the sources' folder. To deliver them, "
                "add their folder to export.photo_folders.",
                min(refused),
            )
        if changed or remembered.keys() != made.keys():
            atomic.write_text(self.memory, json.dumps({product: [bases[product], made[product]] for product in made}))
        return made

    def notice(self, draft: Draft) -> Files:
        places, look = self.places, self._look(None)
        if self.settings.url is None and NOTICE not in draft.intact:
            log.warning("To include the fragments in your pages, set export.url to where the folder is served.")
        paragraphs = notice_of(places.warehouse, places.as_of, self.is_balanced, self.settings.language, self._words)
        return draft.add(NOTICE, look.notice(paragraphs).encode())

    def _contents(self, page: Page, name: str, photos: PhotoCopies) -> dict[str, str]:
        settings, beside = self.settings, self._look(None)
        document = document_of(page, settings.top, photos, settings.author)
        starts = range(len(document["reviews"]), len(page.reviews), ON_A_LATER_PAGE)
        starts = starts if settings.later_pages == "all" else starts[: settings.later_pages]
        later = [later_name(name, number) for number in range(2, 2 + len(starts))]
        contents = {}
        for index, start in enumerate(starts):
            reviews = [with_photos(review, photos) for review in page.reviews[start : start + ON_A_LATER_PAGE]]
            for review in reviews:
                del review["topic_quotes"]  # They serve the filters, which only the first page has.
            following = _url(None, html_of(later[index + 1])) if later[index + 1 :] else None
            contents[later[index]] = _json(
                {"product_id": document["product_id"], "page": index + 2, "reviews": reviews}
            )
            contents[html_of(later[index])] = beside.later_page(page.head, index + 2, reviews, following)
        second = _url(settings.url, html_of(later[0])) if later else None
        contents[html_of(name)] = self._look(settings.url).fragment(document, second)
        return contents | {name: _json(document | {"later_pages": later})}

    @cached_property
    def _words(self) -> Words:
        return Words(self.settings.words, self.settings.language and code_of(self.settings.language))

    def _look(self, base: str | None) -> fragment.Look:
        def picture(photo: str) -> tuple[str, str]:
            is_copy = photo.startswith(f"{PHOTOS}/")
            return (_url(base, small_of(photo)), _url(base, photo)) if is_copy else (photo, photo)

        return fragment.Look(self._words, self.settings.author, _url(base, NOTICE), picture)

    def _bases(self, names: dict[str, str]) -> dict[str, str]:
        templates = [file.read_text(encoding="utf-8") for file in sorted(fragment.FOLDER.glob("*.*"))]
        shared = fingerprint(VERSION, templates, WORDS, self.settings.model_dump(), list(map(str, self.photo_folders)))
        return {
            product: fingerprint(shared, names[product], digest, list(map(self._state_of, addresses)))
            for product, digest, addresses in self.places.warehouse.execute(sql("deliver/page_digests")).fetchall()
        }

    def _state_of(self, address: str) -> tuple[int, int] | None:
        with suppress(OSError, ValueError):
            facts = file_of(self.downloads, address).stat()
            return facts.st_size, facts.st_ctime_ns
        return None

    def _remembered(self) -> dict[str, tuple[str, Files]]:
        with suppress(OSError, ValueError, TypeError, AttributeError):
            return {key: (basis, dict(files)) for key, (basis, files) in json.loads(self.memory.read_bytes()).items()}
        return {}


def _url(base: str | None, name: str) -> str:
    """Without a base, it is the way from another of the folder's pages."""
    return f"{'..' if base is None else base.rstrip('/')}/{quote(name)}"


def _json(value: dict[str, Any]) -> str:
    """It can stand in a script element as it is."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
