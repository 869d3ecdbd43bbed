"""A flag is a reason to keep a review off the top of a page. Its name is public, in the table review_flags."""

from typing import NamedTuple

from model.text.for_messages import shortened

GIBBERISH = "gibberish"
SCRAMBLED = "scrambled"
REPETITION = "repetition"
ADVERT = "advert"
FORM_TAGS = "form_tags"
FILLER = "filler"
OFF_TOPIC = "off_topic"
DELIVERY_ONLY = "delivery_only"
UNRELATED_PHOTO = "unrelated_photo"
DUPLICATE = "duplicate"
PERSONAL_DATA = "personal_data"
# These say that a text is no review of the product at all.
JUNK = (GIBBERISH, SCRAMBLED, REPETITION, ADVERT, OFF_TOPIC)

QUOTED_CHARACTERS = 100


class Flag(NamedTuple):
    flag: str
    evidence: str  # a sentence for a moderator


def quoted(text: str) -> str:
    """Returns the start of a text on one line, in quotation marks."""
    return f"“{shortened(text, QUOTED_CHARACTERS)}”"
