"""Synthetic junk reviews of several kinds, to plant among real ones."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

# Each is long enough to come first when reviews are sorted by length, in most products.
CHARACTERS = 900

SALES_LINES = (
    "Why pay retail when {shop} sells designer watches, bags and sunglasses for a tenth of the cost?",
    "Head over to {site} and type SAVE{number} in the basket.",
    "My neighbour made ${number}00 last month answering surveys on her phone.",
    "Write to {shop} on +1 555 01{number} and ask for the starter pack.",
    "Only {number} places remain, and they go to whoever replies first.",
    "{shop} also delivers real followers, likes and five-star ratings overnight.",
    "New members spin the wheel for nothing and keep what they win.",
    "Our trading robot has never had a losing week, and the first lesson costs nothing.",
    "Tell your friends about {site} and collect a commission on all they spend.",
    "Every card is accepted, and our operators answer day and night.",
    "Do not miss the clearance weekend at {shop}, when everything must go.",
    "Bad credit is no obstacle, as the cash reaches your account within the hour.",
)
SHIPPING_LINES = (
    "I placed the order on the {number}th and the confirmation mail came an hour later.",
    "The carrier's app said that the van was {number} stops away for most of the morning.",
    "It sat in the regional depot over the whole weekend.",
    "The postman came just before lunch and asked for a signature.",
    "Nobody was home at the first attempt, so they left a card and tried again.",
    "The outer carton was a little dusty but the label was easy to read.",
    "Postage was free, although express would have saved {number} hours.",
    "In the end it got here one day after the estimated date.",
    "The driver could not find our street and phoned for directions.",
    "Next time I will have it sent to the pickup locker at the station.",
    "The warehouse handed it to the freight firm late on Thursday.",
    "Five stars for the logistics people, who kept me informed all the way.",
)
STORY_LINES = (
    "My grandfather kept bees on a hillside for {number} years.",
    "The election was postponed because the printers went on strike.",
    "In the third act the duke discovers that the gardener is his son.",
    "Glaciers carve valleys by dragging rocks along their beds.",
    "We missed the ferry and slept in the harbour office.",
    "The referee showed two red cards before half time.",
    "Aunt Edna has moved to the seaside and taken up the trombone.",
    "Medieval monks copied manuscripts by candlelight.",
    "The mortgage runs for another {number} years at a fixed rate.",
    "Swallows return to the same barn every April.",
    "My dentist says that the wisdom tooth has to come out.",
    "The committee could not agree on where to put the new roundabout.",
    "Tomorrow we drive north to see the cousins, weather permitting.",
    "A prime number has no divisors but one and itself.",
)
TAGS = {
    "Fit": ("true to size", "runs small", "runs large"),
    "Height": ("151 - 160 cm", "161 - 170 cm", "171 - 180 cm"),
    "Weight": ("51 - 60 kg", "61 - 70 kg", "71 - 80 kg"),
    "Quality": ("good", "very good", "average"),
    "Colour": ("as pictured", "darker", "lighter"),
    "Value for money": ("good", "fair"),
    "Packaging": ("neat", "secure"),
    "Age group": ("25 to 34", "35 to 44"),
    "Used for": ("under a week", "a month"),
    "Would recommend": ("yes", "maybe"),
}


class Material(NamedTuple):
    draw: random.Random
    own_texts: Sequence[str]  # of the product
    foreign_texts: Sequence[str]  # long reviews from a catalogue of other goods


def _filled(piece: Callable[[], str]) -> str:
    text = piece()
    while len(text) < CHARACTERS:
        text += f" {piece()}"
    return text


def _lines(lines: Sequence[str], draw: random.Random) -> str:
    shop = draw.choice(["Mega", "Lucky", "Prime", "Ultra"]) + draw.choice(["Mart", "Deals", "Outlet", "Club"])
    names = {"shop": shop, "site": f"{shop.lower()}.example"}
    return " ".join(line.format(number=draw.randint(11, 28), **names) for line in draw.sample(lines, len(lines) - 2))


def mash(material: Material) -> str:
    draw = material.draw
    keys = draw.choice(["asdfghjkl", "abcdefghijklmnopqrstuvwxyz", "qwertyuiopasdfghjkl", "фывапролджэячсмить"])
    return _filled(lambda: "".join(draw.choices(keys, k=draw.randint(3, 12))))


def scrambled(material: Material) -> str:
    words = " ".join(material.own_texts).split()
    return _filled(lambda: material.draw.choice(words))


def repeated(material: Material) -> str:
    phrase = " ".join(material.draw.choice(material.own_texts).split()[: material.draw.randint(1, 15)])
    return _filled(lambda: phrase)


def form(material: Material) -> str:
    separator = material.draw.choice(["\n", ". ", ", "])
    return separator.join(f"{label}: {material.draw.choice(values)}" for label, values in TAGS.items())


KINDS: dict[str, Callable[[Material], str]] = {
    "mash": mash,
    "scrambled": scrambled,
    "repeated": repeated,
    "advert": lambda material: _lines(SALES_LINES, material.draw),
    "delivery": lambda material: _lines(SHIPPING_LINES, material.draw),
    "story": lambda material: _lines(STORY_LINES, material.draw),
    "other goods": lambda material: material.draw.choice(material.foreign_texts),
    "form": form,
}
