"""The names of the files in a delivered folder."""

import hashlib
from collections.abc import Iterable, Set
from urllib.parse import quote, unquote

DOCUMENTS, LATER_PAGES, PHOTOS = FOLDERS = "products", "pages", "photos"
NOTICE = "notice.html"
# File systems allow 255 bytes.
LONGEST_NAME = 200


def document_names(product_ids: list[str], delivered: Set[str]) -> dict[str, str]:
    """Returns each product's name. Of ids that differ only in case, the first has its own and the others a hash.

    A name that is `delivered` stays. Two such names that differ only in case lie on a disk that tells them apart.
    """
    names = {product_id: _own_name(product_id) for product_id in product_ids}
    taken = {name.lower() for name in names.values() if name in delivered}
    for product_id, name in names.items():
        if name not in delivered and name.lower() in taken:
            names[product_id] = _hashed_name(product_id)
        taken.add(name.lower())
    return names


def html_of(name: str) -> str:
    return f"{name.removesuffix('.json')}.html"


def later_name(document: str, number: int) -> str:
    """Later pages lie in another folder, so that no product's id can name one."""
    return f"{LATER_PAGES}/{document.removeprefix(f'{DOCUMENTS}/').removesuffix('.json')}.{number}.json"


def is_document(name: str) -> bool:
    return name.startswith(f"{DOCUMENTS}/") and name.endswith(".json")


def products_of(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """Returns the ids that these documents are named for. A hash is told only among the `known` ids."""
    hashed = {_hashed_name(product_id): product_id for product_id in known}
    return [hashed.get(name) or unquote(name.removeprefix(f"{DOCUMENTS}/").removesuffix(".json")) for name in names]


def _own_name(product_id: str) -> str:
    """Percent-encodes the id, so that no id can name another folder. A very long one is replaced with its hash."""
    name = quote(product_id, safe="")
    return f"{DOCUMENTS}/{name}.json" if len(name) <= LONGEST_NAME else _hashed_name(product_id)


def _hashed_name(product_id: str) -> str:
    return f"{DOCUMENTS}/{hashlib.sha256(product_id.encode()).hexdigest()}.json"
