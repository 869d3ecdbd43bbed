"""The page of `premise explain` and `premise draft`."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from flows.reports.pages.rendering import data_url, write_page
from model.encoders.grid import cell_boxes
from model.explanation.pairings import Spot
from model.explanation.passages import shortened
from model.explanation.scorer import Photo
from model.photos.decoding import BadPhotoError, decode
from pipelines.explanation.explaining import Explanation
from pipelines.explanation.published import Published

PHOTO_PIXELS = 640
# This many matches between texts are shown, and as many again that involve a photo.
PAIRINGS_SHOWN = 8
REGIONS_SHOWN = 4


def write_explanations(path: Path, published: Published, explanations: Sequence[Explanation]) -> None:
    sections = [_section(published, explanation) for explanation in explanations]
    synthetic = published.run.is_synthetic
    write_page(path, "explanation.html", synthetic, published=published, sections=sections, shortened=shortened)


def _section(published: Published, explanation: Explanation) -> dict[str, Any]:
    pairings = explanation.pairings or []
    of_photos = [pairing for pairing in pairings if pairing.right.photo is not None][:PAIRINGS_SHOWN]
    of_texts = [pairing for pairing in pairings if pairing.right.photo is None][:PAIRINGS_SHOWN]
    shown = of_texts + of_photos
    regions = dict.fromkeys(spot for one in of_photos for spot in (one.left, one.right) if spot.region is not None)
    boxes = {spot: number for number, spot in enumerate(regions, 1)}
    return {
        "explanation": explanation,
        "pairings": shown,
        "other_pairings": [pairing for pairing in pairings if pairing not in shown],
        "boxes": boxes,
        "review_photos": _pictures(explanation.document.photos, boxes, of_product=False),
        "product_photos": _pictures(published.product.photos, boxes, of_product=True) if of_photos else [],
        "matched_photos": _matched_photos(published, explanation),
    }


def _matched_photos(published: Published, explanation: Explanation) -> list[dict[str, Any]]:
    """Returns the review's best photo and the one that it matched. Boxes of the same number are matched regions."""
    if explanation.match.photos is None:
        return []
    regions = explanation.match.photos.regions[:REGIONS_SHOWN]
    by_key = {photo.key: photo for photo in published.photos.usable.values()}
    percents = (100 * cell_boxes()).tolist()
    own = [(number, f"{one.cosine:.2f}", *percents[one.cell]) for number, one in enumerate(regions, 1)]
    other = [(number, f"{one.cosine:.2f}", *percents[one.other_cell]) for number, one in enumerate(regions, 1)]
    return [
        {"url": _url(by_key[regions[0].photo]), "boxes": own},
        {"url": _url(by_key[regions[0].other_photo]), "boxes": other},
    ]


def _pictures(photos: Sequence[Photo], boxes: dict[Spot, int], of_product: bool) -> list[dict[str, Any]]:
    """Returns each photo as a data URL, with its numbered boxes in percent of its size."""
    pictures = []
    for place, photo in enumerate(photos):
        outlines = []
        for spot, number in boxes.items():
            if (spot.of_product, spot.photo) == (of_product, place) and spot.region is not None:
                percents = (100 * photo.boxes[spot.region].clip(0, 1)).round(1).tolist()
                outlines.append((number, photo.classes[spot.region], *percents))
        pictures.append({"url": _url(photo), "boxes": outlines})
    return pictures


def _url(photo: Photo) -> str | None:
    """Returns a thumbnail's data URL. It is encoded anew, so that no EXIF, such as a location, reaches the page."""
    try:
        image = decode(Path(photo.path))
    except BadPhotoError:
        return None
    image.thumbnail((PHOTO_PIXELS, PHOTO_PIXELS))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=80)
    return data_url(buffer.getvalue(), "image/jpeg")
