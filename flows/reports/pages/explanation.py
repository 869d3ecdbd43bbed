"""The page of `premise explain` and `premise draft`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flows.reports.pages.crops import Region, marked_photos, paired_crops
from flows.reports.pages.rendering import write_page
from model.encoders.grid import cell_boxes
from model.text.for_messages import shortened
from pipelines.explanation import in_words
from pipelines.explanation.explaining import Explanation
from pipelines.explanation.published import Published

if TYPE_CHECKING:
    from model.explanation.pairings import Pairing

PAIRINGS_SHOWN = 8


def write_explanations(path: Path, published: Published, explanations: Sequence[Explanation]) -> None:
    sections = [_section(published, explanation) for explanation in explanations]
    synthetic = published.run.is_synthetic
    write_page(path, "explanation.html", synthetic, published=published, sections=sections, shortened=shortened)


def _section(published: Published, explanation: Explanation) -> dict[str, Any]:
    is_draft = explanation.review["review_id"] is None
    pairings = explanation.pairings or []
    shown = list(filter(_says_something, pairings))[:PAIRINGS_SHOWN]
    own_photos = [] if is_draft else published.photos.for_encoders(explanation.review["photos"])
    of_encoders = paired_crops(_matched_by_encoders(published, explanation))
    crops = of_encoders or paired_crops(_matched_by_network(published, explanation))
    is_with_reviews = bool(of_encoders and explanation.match.photos and not explanation.match.photos.is_with_product)
    return {
        "explanation": explanation,
        "headline": in_words.headline(published, explanation),
        "advice": in_words.advice(published, explanation) if is_draft else [],
        "main_reasons": in_words.main_reasons(explanation),
        "by_reason": in_words.lines_by_reason(explanation),
        "by_part": in_words.lines_by_part(explanation),
        "pairings": shown,
        "other_pairings": [pairing for pairing in pairings if pairing not in shown],
        "photos": marked_photos([pair.own_region for pair in crops], [photo.path for photo in own_photos]),
        "other_photos": marked_photos([pair.other_region for pair in crops]),
        "crops": crops,
        "other_photo": "another review's photo" if is_with_reviews else "the product's photo",
    }


def _says_something(pairing: "Pairing") -> bool:
    """Regions are shown as crops, and a match of marks or of stop words is shown not at all."""
    return pairing.right.photo is None and pairing.right.has_content and pairing.left.has_content


def _matched_by_encoders(published: Published, explanation: Explanation) -> Iterator[tuple[Region, Region]]:
    paths = {photo.key: photo.path for photo in published.photos.usable.values()}
    boxes = cell_boxes()
    for one in explanation.match.photos.regions if explanation.match.photos else []:
        yield Region(paths[one.photo], boxes[one.cell]), Region(paths[one.other_photo], boxes[one.other_cell])


def _matched_by_network(published: Published, explanation: Explanation) -> Iterator[tuple[Region, Region]]:
    for pairing in explanation.pairings or []:
        sides = (pairing.right, explanation.document), (pairing.left, published.product)
        regions = [
            Region(document.photos[spot.photo].path, document.photos[spot.photo].boxes[spot.region])
            for spot, document in sides
            if spot.photo is not None and spot.region is not None
        ]
        if len(regions) == len(sides):
            yield regions[0], regions[1]
