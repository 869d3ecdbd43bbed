"""The fixed words of a page and of its notice. `export.words` replaces any of them."""

from collections.abc import Mapping

WORDS = {
    "heading": "Customer reviews",
    "reviews": "{n} reviews",
    "one_review": "1 review",
    "stars": "{n} out of 5 stars",
    "pros": "What people like",
    "cons": "What people dislike",
    "gallery": "Customers’ photos",
    "photo": "Customer’s photo {n}",
    "by_topic": "Filter by topic",
    "by_stars": "Filter by stars",
    "all": "All",
    "filtered": "Showing the first reviews that match.",
    "verified": "Verified purchase",
    "incentivized": "Incentivized review",
    "pinned": "Pinned by the shop",
    "variant": "Review of another variant",
    "votes": "{n} found this helpful",
    "whole": "Read the whole review",
    "less": "Show less",
    "reply": "Reply from the shop",
    "folded": "This may be spam. Show it anyway",
    "next": "More reviews",
    "page": "Page {n}",
    "date": "{d} {month} {year}",
    "months": "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec",
    "decimal": ".",
    "thousands": ",",
    "notice": "How reviews are checked and ordered",
    "notice_verified": (
        "“Verified purchase” marks a review whose writer bought the product, by our records. Reviews without that "
        "mark are shown too."
    ),
    "notice_unverified": "These reviews do not show whether their writers bought the product.",
    "notice_incentivized": "“Incentivized review” marks a review whose writer is known to have got something for it.",
    "notice_spam": (
        "A program looks for spam and for repeated reviews, and moves them to the end. Spam with over three stars is "
        "left out. The program can be wrong, so other suspected spam is only folded away."
    ),
    "notice_repeats": "A program looks for repeated reviews, and moves them to the end.",
    "notice_masked": "Contact details and order numbers are masked where a program finds them.",
    "notice_steered": "We may hide a review that breaks our rules. A review that we pin to a place is marked.",
    "notice_order": "We show first the reviews that a program judges to say most about the product.",
    "notice_length": "We show longer reviews first.",
    "notice_random": "We show reviews in a random order.",
    "notice_votes": "Other customers’ helpful votes count too.",
    "notice_balanced": (
        "The first five are chosen together, so that they cover different points, and so that their stars reflect "
        "the product’s recent ratings, good and bad. Verified purchases gain a little, and a good new review may be "
        "shown early."
    ),
    "notice_language": "Reviews in the language of this site come before others.",
    "notice_control_votes": "For a test, some products instead show all reviews with the most helpful votes first.",
    "notice_control_newest": "For a test, some products instead show all reviews with the newest first.",
    "notice_control_longest": "For a test, some products instead show all reviews with the longest first.",
    "notice_mean": "A product’s rating is the plain mean of its reviews’ stars. Those left out do not count.",
    "notice_variants": "Variants of a product, such as its sizes, share their reviews.",
    "notice_excerpts": (
        "A program shortens long reviews, and chooses any topics and quotes. It keeps the reviewer’s own words and "
        "marks each cut, and you can always open the whole review."
    ),
}


class Words:
    """`language` is that of the replacements. Without any, the words are English."""

    def __init__(self, replaced: Mapping[str, str], language: str | None) -> None:
        self._words = WORDS | dict(replaced)
        self.language = language if replaced else "en"
        self._marks = str.maketrans({".": self._words["decimal"], ",": self._words["thousands"]})

    def __call__(self, key: str, number: float | None = None) -> str:
        word = self._words["one_review" if (key, number) == ("reviews", 1) else key]
        return word if number is None else word.replace("{n}", self.number(number))

    def number(self, value: float, form: str = ",.10g") -> str:
        return format(round(value, 1), form).translate(self._marks)

    def day(self, moment: str) -> str:
        """Takes ISO 8601."""
        year, month, day = moment[:10].split("-")
        name = self._words["months"].split(",")[int(month) - 1].strip()
        written = self._words["date"].replace("{year}", year).replace("{month}", name).replace("{mm}", month)
        return written.replace("{dd}", day).replace("{d}", day.lstrip("0"))
