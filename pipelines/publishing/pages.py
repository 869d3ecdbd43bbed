"""Builds the pages of some whole groups of variants."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.records import reviewers_of
from model.display.control import CONTROL_REASON, ControlSettings, places_in_sort
from model.display.page import Group
from model.display.page_order import PageOrder, page_order_of
from model.display.place_reasons import reasons_for
from model.display.reviews import PageReviews, Pin
from model.display.settings import PLACES, DisplaySettings
from model.excerpts.excerpter import Excerpter
from model.excerpts.shown import TEXTS
from model.keys import halves_of
from model.ragged import owners_of, positions_of, starts_of
from model.topics.discussion import Discussion
from model.topics.said import Reviews
from pipelines.publishing import variants
from pipelines.publishing.mentions import Mentions
from pipelines.publishing.overrides import Overrides
from pipelines.publishing.overrides_file import ALLOW, HIDE, PIN

COLUMNS = [
    *variants.COLUMNS,
    *TEXTS,
    "votes",
    "down_votes",
    "verified",
    "language",
    "personal_data",
    "reviewer",
    "incentivized",
]
PLACE = pa.schema(
    {
        "product_id": pa.string(),
        "language": pa.string(),
        "position": pa.int32(),
        "review_product_id": pa.string(),
        "review_id": pa.string(),
        "reason": pa.string(),
    }
)
EXCERPT = pa.schema(dict.fromkeys(("product_id", "review_id", "page_id", "language", "excerpt"), pa.string()))


class Wording(NamedTuple):
    """What the reviews say."""

    reviews: Reviews
    discussion: Discussion | None
    is_blocked: np.ndarray  # for each passage


class Pages(NamedTuple):
    """All but the two tables have a row for each review."""

    display_ranks: np.ndarray
    group_ranks: np.ndarray
    originals: np.ndarray  # the row of the review that it repeats, or -1
    is_held_back: np.ndarray
    places: pa.Table  # with the columns PLACE
    excerpts: pa.Table  # with the columns EXCERPT


class _Page(NamedTuple):
    product_id: str
    language: str | None
    leading: list[int]  # rows within the group
    pinned: set[int]
    own: dict[int, int]  # the product's own reviews: from a row within the group to the row of the product's copy


class _Built(NamedTuple):
    page: _Page
    rows: list[int]  # of its leading reviews, in the table
    group: Group | None  # None in the control
    labels: Sequence[str]

    def reasons(self, points: np.ndarray) -> Sequence[str | None]:
        if self.group is None:
            return ["pinned" if row in self.page.pinned else CONTROL_REASON for row in self.page.leading]
        return reasons_for(self.group, self.page.leading, self.page.pinned, points, self.labels)


class PageBuilder:
    """A review that stands under several variants is on a page once. Its first copy stands for all of them."""

    def __init__(
        self,
        reviews: pa.Table,
        products: pa.Table,
        ages: np.ndarray,
        sketches: np.ndarray,
        wording: Wording,
        overrides: Overrides,
        as_of: date,
        settings: DisplaySettings,
        control: ControlSettings,
    ) -> None:
        """`reviews` has COLUMNS, and `products` has product_id and group_id."""
        self._table = reviews
        self._settings = settings
        self._control = control
        self._firsts = variants.first_copies(reviews)
        self._distinct = np.unique(self._firsts)
        self._groups = variants.group_numbers(reviews)
        self._product_ids = reviews["product_id"].to_numpy()
        self._rows_of = _rows_by_group(self._groups)
        self._members = _members(reviews, products)

        self.is_hidden, self.is_allowed = np.zeros((2, len(reviews)), bool)
        self._pins: dict[str, list[Pin]] = {}
        for (override, _, _, page), rows in overrides.rows_in(reviews):
            self.is_hidden[rows] |= override.action == HIDE
            self.is_allowed[rows] |= override.action == ALLOW
            if override.action == PIN:
                self._pins.setdefault(page, []).append(Pin(self._firsts[rows[0]], override.position))

        has_details = reviews["personal_data"].is_valid().to_numpy()
        mentions = Mentions.of(wording.reviews, wording.discussion, self._groups, ~self.is_hidden & ~has_details)
        self._labels = mentions.labels
        self._excerpter = Excerpter(reviews, wording.reviews, mentions.points, wording.is_blocked)
        self._alone = self._excerpter.alone()
        end_of_day = np.datetime64(as_of) + np.timedelta64(1, "D")
        self._reviews = PageReviews(
            groups=self._groups,
            ratings=reviews["rating"].to_numpy(),
            votes=reviews["votes"].fill_null(0).to_numpy().astype(float),
            down_votes=reviews["down_votes"].fill_null(0).to_numpy().astype(float),
            verified=reviews["verified"].cast(pa.float64()).to_numpy(),
            posted=(reviews["posted_at"].to_numpy() - end_of_day) / np.timedelta64(1, "D"),
            ages=ages,
            languages=reviews["language"].fill_null("").to_numpy().astype(str),
            sketches=sketches,
            text_keys=halves_of(reviews["text_key"].combine_chunks())[:, 0],
            reviewers=reviewers_of(reviews),
            is_hidden=self.is_hidden,
            has_details=has_details & ~self.is_allowed,
            is_incentivized=reviews["incentivized"].fill_null(False).to_numpy(),
            lengths=reviews["length"].to_numpy(),
            has_excerpt=self._alone.texts.is_valid().to_numpy(zero_copy_only=False),
            points=self._alone.points,
            focus=self._excerpter.focus,
        ).take(self._distinct)

    def pages(self, scores: np.ndarray, by_context: np.ndarray, is_flagged: np.ndarray) -> Pages:
        distinct = self._distinct
        page_order = self._page_order(scores, by_context, is_flagged)
        display_ranks = np.zeros(len(scores), np.int64)
        built = []
        group_ranks = page_order.ranks.copy()
        control_pages = self._control_pages(page_order)
        for number, (members, group, pages) in enumerate(self._each_group(page_order)):
            if is_control := number in control_pages:
                group, pages = control_pages[number]
                group_ranks[members] = group.page_order.ranks
            for page in pages:
                rows = [page.own.get(member, distinct[members[member]]) for member in page.leading]
                built.append(_Built(page, rows, None if is_control else group, self._labels[number]))
                if page.language is None:
                    order = np.concatenate([page.leading, group.order[~np.isin(group.order, page.leading)]])
                    display_ranks[list(page.own.values())] = np.argsort(order)[list(page.own)] + 1

        entries = np.searchsorted(distinct, self._firsts)
        originals = np.where(page_order.originals >= 0, distinct[page_order.originals], -1)
        return Pages(
            display_ranks,
            group_ranks[entries],
            originals[entries],
            page_order.is_held_back[entries],
            *self._tables(built),
        )

    def _control_pages(self, page_order: PageOrder) -> dict[int, tuple[Group, list[_Page]]]:
        """Returns the control's pages, by their groups' numbers. Only pins and hidden reviews still count."""
        if not self._control.share:
            return {}
        id_order = pc.rank(self._table["review_id"].take(self._distinct)).to_numpy()
        ranks = places_in_sort(self._control.sort, self._reviews, id_order)
        page_order = page_order._replace(
            ranks=ranks, is_held_back=self._reviews.is_hidden, reviewers=np.zeros(len(ranks))
        )
        is_control = self._control.holds(variants.group_keys(self._table).unique().to_pylist())
        found = {}
        for number, members in enumerate(_rows_by_group(self._reviews.groups)):
            if is_control[number]:
                group = Group(self._reviews, page_order, members, balanced=False)
                pages = self._pages_of(number, group, self._distinct[members])
                found[number] = group, [page for page in pages if page.language is None]
        return found

    def _page_order(self, scores: np.ndarray, by_context: np.ndarray, is_flagged: np.ndarray) -> PageOrder:
        distinct = self._distinct
        is_flagged = np.bincount(self._firsts, is_flagged, len(scores)) > 0
        scores = self._with_allowed(scores, is_flagged)[distinct]
        is_flagged = (is_flagged & ~self.is_allowed)[distinct]
        is_allowed = self.is_allowed[distinct]
        return page_order_of(self._reviews, scores, by_context[distinct], is_flagged, is_allowed, self._settings)

    def _with_allowed(self, scores: np.ndarray, is_flagged: np.ndarray) -> np.ndarray:
        """A false flag has also lowered the score. On the page, such a review stands with others of its length."""
        scores = scores.copy()
        lengths = self._table["length"].to_numpy()
        for row in np.flatnonzero(self.is_allowed & is_flagged):
            others = self._rows_of[self._groups[row]]
            others = others[~is_flagged[others]]
            if len(others):
                usual = np.interp(lengths[row], np.sort(lengths[others]), np.sort(scores[others]))
                scores[row] = max(scores[row], usual)
        return scores

    def _each_group(self, page_order: PageOrder) -> Iterator[tuple[np.ndarray, Group, list[_Page]]]:
        """Yields each group's places among the distinct reviews, the group, and its pages."""
        for number, members in enumerate(_rows_by_group(self._reviews.groups)):
            group = Group(self._reviews, page_order, members, self._settings.balanced)
            yield members, group, list(self._pages_of(number, group, self._distinct[members]))

    def _pages_of(self, number: int, group: Group, rows: np.ndarray) -> Iterator[_Page]:
        """Yields each product's default page, and a page for each language that changes the top."""
        copies = self._rows_of[number]
        languages = sorted(set(group.languages[~group.page_order.is_held_back].tolist()) - {""})
        for product_id in self._members[number]:
            own_rows = copies[self._product_ids[copies] == product_id]
            own = dict(zip(np.searchsorted(rows, self._firsts[own_rows]).tolist(), own_rows.tolist(), strict=True))
            is_own = np.zeros(len(rows), bool)
            is_own[list(own)] = True
            pins = [Pin(int(np.searchsorted(rows, row)), position) for row, position in self._pins.get(product_id, [])]
            pinned = {pin.row for pin in pins}
            leading = group.leading(pins, is_own)
            yield _Page(product_id, None, leading, pinned, own)
            for language in languages:
                if (group.languages[leading] != language).any():
                    yield _Page(product_id, language, group.leading(pins, is_own, language), pinned, own)

    def _tables(self, built: Sequence[_Built]) -> tuple[pa.Table, pa.Table]:
        """Returns the places and the excerpts. A place's reason names what its excerpt covers."""
        sizes = np.array([len(one.rows) for one in built])
        rows, pages, places = (
            np.array([row for one in built for row in one.rows], int),
            owners_of(sizes),
            positions_of(sizes),
        )
        is_top = places < PLACES
        together = self._excerpter.together(rows[is_top], pages[is_top], places[is_top])
        points = np.split(together.points, np.cumsum(sizes.clip(max=PLACES))[:-1])
        reasons = [reason for one, own in zip(built, points, strict=True) for reason in one.reasons(own)]
        page_ids = pa.array([one.page.product_id for one in built]).take(pages)
        languages = pa.array([one.page.language for one in built], pa.string()).take(pages)
        ids = self._table.select(["product_id", "review_id"])

        nothing = pa.nulls(len(ids), pa.string())
        alone = pa.table([*ids.columns, nothing, nothing, self._alone.texts], schema=EXCERPT).filter(~self.is_hidden)
        on_top = [*ids.take(rows[is_top]).columns, page_ids.filter(is_top), languages.filter(is_top), together.texts]
        return (
            pa.table([page_ids, languages, places + 1, *ids.take(rows).columns, reasons], schema=PLACE),
            pa.concat_tables([alone, pa.table(on_top, schema=EXCERPT)]).filter(pc.field("excerpt").is_valid()),
        )


def _rows_by_group(groups: np.ndarray) -> list[np.ndarray]:
    return np.split(np.argsort(groups, kind="stable"), starts_of(np.bincount(groups))[1:])


def _members(reviews: pa.Table, products: pa.Table) -> list[list[str]]:
    """Returns the ids of each group's products, including those that have no review of their own."""
    members: dict[str, list[str]] = {key: [] for key in variants.group_keys(reviews).unique().to_pylist()}
    for key, product_id in zip(
        variants.group_keys(products).to_pylist(), products["product_id"].to_pylist(), strict=True
    ):
        members.get(key, []).append(product_id)
    return list(members.values())
