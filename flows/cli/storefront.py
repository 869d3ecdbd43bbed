"""`premise page` and `premise versus`: the gist on stdout, and on request the whole as a page."""

from pathlib import Path
from typing import Any

from flows.cli.printing import print_table, printable
from flows.reports.pages.storefront import write_product_page, write_versus
from flows.runtime.summary import SYNTHETIC
from flows.settings.settings import Settings
from model.display.control import CONTROL, ShopSort
from model.errors import UserError
from model.explanation.reasons import counted
from model.progress import log
from model.text.for_messages import listed
from pipelines.delivery.document import excerpt_of
from pipelines.delivery.pages import Page
from pipelines.delivery.words import Words
from pipelines.sources.values.languages import code_of
from pipelines.storefront.page import open_page, read_page, reason_of
from pipelines.storefront.versus import Finding, compare_sorts, first_fives, open_pages
from pipelines.warehouse.history import latest
from pipelines.warehouse.query import Rows, reading, rows_of
from pipelines.workspace.workspace import Workspace

PRODUCTS_SHOWN = 10
TOPICS_SHOWN = 8


def page(
    workspace: Workspace, settings: Settings, product_id: str, top: int, language: str | None, out: Path | None
) -> None:
    """The fixed words are those of the first destination with this language."""
    code = language and code_of(language)
    alike = [one for one in settings.export.destinations if (one.language and code_of(one.language)) == code]
    words = Words(alike[0].words if alike else {}, code)
    found = read_page(workspace.warehouse, product_id, language, settings.display.balanced, words)
    if found.run.is_synthetic:
        print(SYNTHETIC)
    if found.delivered:
        _print_page(found.delivered, top)
    else:
        print(printable(f"{found.product['title'] or product_id}: no review to show"))
    print(f"\nFor the moderator: {len(found.flagged):,} flagged, {len(found.hidden):,} hidden.")
    if out:
        write_product_page(out, workspace, found, top, words)
        log.info("Wrote %s", out)
    elif found.flagged or found.hidden:
        print("The page that --out writes lists them.")


def versus(workspace: Workspace, sort: ShopSort, product_id: str | None, out: Path | None) -> None:
    with reading(workspace.warehouse) as warehouse:
        run = latest(warehouse)
        if product_id is None:
            open_pages(warehouse, run)
        else:
            open_page(warehouse, run, product_id)
            if any(place["arm"] == CONTROL for place in rows_of(warehouse, "storefront/page")):
                raise UserError(f"{product_id} is in the control, so it has no page of ours. Choose another product.")
        found = compare_sorts(warehouse)[sort]
        pairs = first_fives(warehouse, sort, found.products[:PRODUCTS_SHOWN] if product_id is None else [product_id])
    if run.is_synthetic:
        print(SYNTHETIC)
    theirs = found.theirs
    if product_id is not None:
        for sides in pairs:
            for name, reviews in zip(("our page", theirs), sides, strict=True):
                _print_five(name, reviews)
    if found.findings:
        print_table(["the first five", "ours", theirs, "difference", "verdict on ours"], map(_row_of, found.findings))
    if out:
        write_versus(out, workspace, run, found, pairs)
        log.info("Wrote %s", out)
    print("", *found.caveats, found.verdict, sep="\n")


def _print_page(page: Page, top: int) -> None:
    head, summary = page.head, page.head["summary"]
    stars = f", {summary['mean_rating']:.1f} of 5 stars" if summary["mean_rating"] else ""
    lines = [f"{head['title'] or head['product_id']}: {counted(summary['reviews'], 'review')}{stars}"]
    if head["topics"]:
        lines.append(f"Reviewers talk about {listed([topic['label'] for topic in head['topics'][:TOPICS_SHOWN]])}.")
    lines += [
        f"  {'+' if one['polarity'] == 'pro' else '-'} “{one['quote']}”{_mark(one)}" for one in head["highlights"]
    ]
    print(*map(printable, lines), "", sep="\n")
    rows = [[one["display_rank"], *_cells(one, excerpt_of(one)), reason_of(page, one)] for one in page.reviews[:top]]
    print_table(["place", "review_id", "stars", "review", "why here"], rows)


def _print_five(name: str, reviews: Rows) -> None:
    rows = [
        [
            one["place"],
            *_cells(one, one["read"]),
            one["votes"] or 0,
            ", ".join(flag["flag"] for flag in one["flags"] or []),
        ]
        for one in reviews
    ]
    print_table(["place", "review_id", "stars", name, "votes", "flags"], rows)
    print()


def _cells(review: dict[str, Any], read: str) -> list[str]:
    words = " ".join(" · ".join(filter(None, (review["title"], read))).split())
    stars = "" if review["rating"] is None else f"{review['rating']:.2g}"
    return [review["review_id"], stars, words + _mark(review)]


def _mark(review: dict[str, Any]) -> str:
    return " (incentivized)" if review["incentivized"] else ""


def _row_of(finding: Finding) -> list[str]:
    value, low, high, _ = finding.difference
    difference = finding.shown(value)
    if low is not None and high is not None:
        difference += f" (95%: {finding.shown(low)} to {finding.shown(high)})"
    name = finding.measure.name
    return [name, finding.shown(finding.ours), finding.shown(finding.theirs), difference, finding.verdict or ""]
