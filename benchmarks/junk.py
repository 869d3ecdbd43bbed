"""Synthetic junk reviews of several kinds, to plant among real ones."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import count, repeat
from typing import NamedTuple


class Length(NamedTuple):
    aim: int  # Generated junk ends with the first piece that reaches this many characters.
    allowed: range


# Long junk comes first when reviews are sorted by length, in most products.
LENGTHS = {"middling": Length(300, range(250, 401)), "long": Length(900, range(900, 2701))}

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
    "Lose {number} pounds by summer with the drops that doctors keep quiet about.",
    "Our tutors write your essay by tomorrow, and nobody will ever know.",
    "Singles in your town are signing up at {site} this very minute.",
    "Subscribe to the {shop} channel for a chance at this month's giveaway.",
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
    "The tracking page showed nothing new for the first three days.",
    "Customs held the parcel at the airport and then let it go without a fee.",
    "My neighbour took it in and brought it round after supper.",
    "I had asked for a morning slot and was given one in the afternoon.",
    "A text message arrived with a picture of the box on my doormat.",
    "They have changed couriers since my last order, and the new one comes earlier.",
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
    "The lighthouse was last manned in the year that my mother was born.",
    "Our choir has been rehearsing the same hymn since February.",
    "A heron stood in the canal for {number} minutes without moving.",
    "The old emperor left his maps to a nephew who never travelled.",
    "It snowed on the day of the wedding, and the band got lost.",
    "The museum has closed its east wing until the roof is mended.",
    "Cousin Albert failed his driving test for the third time.",
    "Saturn takes nearly thirty years to go round the sun.",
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
    "Bought for": ("myself", "a gift"),
    "Gender": ("female", "male"),
    "How often used": ("daily", "weekly", "rarely"),
    "Expertise": ("beginner", "intermediate", "expert"),
    "Ease of use": ("easy", "average"),
    "Durability": ("high", "medium"),
    "Appearance": ("attractive", "plain"),
    "Comfort": ("high", "medium"),
    "Matches description": ("yes", "mostly"),
    "First purchase": ("yes", "no"),
    "Would buy again": ("yes", "not sure"),
    "Household size": ("one", "two", "three or more"),
    "Bought during a sale": ("yes", "no"),
    "Where purchased": ("online", "in store"),
    "Main use": ("home", "work", "travel"),
    "Shopper type": ("bargain hunter", "brand loyal"),
    "Region": ("north", "south", "east", "west"),
    "Customer service": ("good", "not contacted"),
    "Instructions": ("clear", "not read"),
    "Workmanship": ("fine", "ordinary"),
    "Performance": ("strong", "adequate"),
    "Reliability": ("high", "medium"),
    "Style": ("classic", "modern", "casual"),
    "Season": ("summer", "winter", "all year"),
    "Variant ordered": ("standard", "deluxe"),
    "Meets expectations": ("yes", "partly"),
    "Heard about it from": ("a friend", "a search"),
    "Member since": ("this year", "last year"),
    "Payment method": ("card", "voucher"),
    "Occasion": ("everyday", "birthday", "holiday"),
    "Setup time": ("short", "moderate"),
    "Length of ownership": ("new", "under a year"),
    "Brands considered": ("none", "several"),
    "Level of maintenance": ("low", "medium"),
    "Overall satisfaction": ("high", "medium"),
}
CHECKBOXES = {
    "Looks": ("Frame it", "Handsome", "Passable", "Look away"),
    "Quality": ("Heirloom", "Solid", "So-so", "Landfill"),
    "Price": ("A steal", "Fair", "Wait for a sale", "Robbery"),
    "Audience": ("Kids", "Teens", "Adults", "Grandparents"),
    "Difficulty": ("No brain needed", "Easy", "Takes practice", "Pain"),
    "Lasts for": ("One coffee", "A weekend", "Months", "Ever"),
    "Fun": ("Endless", "Plenty", "Some", "Drying paint"),
    "Faults": ("Never saw one", "A few", "Annoying", "Nothing but"),
    "Sound": ("Angels", "Pleasant", "Meh", "Earplugs"),
    "Originality": ("One of a kind", "Fresh", "Seen it", "Photocopy"),
    "Effort": ("None", "A little", "A lot", "Second job"),
    "Support": ("Saints", "Helpful", "Slow", "Who?"),
    "Addictive": ("Send help", "Rather", "Not very", "No"),
    "Hype": ("Deserved", "Mostly true", "Overblown", "All lies"),
    "Size": ("Pocket", "Backpack", "Wardrobe", "Warehouse"),
    "Regrets": ("None at all", "One or two", "Daily", "Lifelong"),
    "Company": ("Best alone", "For two", "Bring friends", "Whole town"),
    "Verdict": ("Masterpiece", "Good", "Average", "Run"),
    "Again?": ("Tomorrow", "Some day", "If it is free", "Never"),
}
FILLER_LINES = {
    "chatty": (
        "Okay, so where do I even begin with {product}?",
        "I have been meaning to sit down and write this for ages, so here goes.",
        "You know how it is with these things, and this one is no different.",
        "Honestly, I could go on all day, but I think you get the picture.",
        "Anyway, that is pretty much the long and the short of it.",
        "I mean, what can I tell you that you have not guessed already?",
        "Bear with me here, because I do have a point somewhere.",
        "Like I always say, you get what you get and that is that.",
        "So yeah, I got {product}, and now here we are.",
        "Do not get me wrong, I am not saying one thing or the other.",
        "Long story short, it was a whole thing, believe me.",
        "If you know, you know, and if not, well, you will find out.",
        "Funny how it goes sometimes, is it not?",
        "That is just my two cents, so take it or leave it.",
        "Right, what else was I going to mention about it?",
        "Trust me, I have thoughts, and plenty of them.",
    ),
    "formal": (
        "The purpose of this review is to set out my assessment of {product}.",
        "Several considerations bear on the matter, each in its own way.",
        "It should be noted at the outset that any evaluation depends on its criteria.",
        "Having weighed the relevant factors, I have arrived at an overall view.",
        "Certain aspects merit attention, while others may be passed over.",
        "Prospective purchasers are advised to reflect on their own requirements.",
        "The item possesses a number of characteristics typical of its category.",
        "A full treatment of the question lies beyond the scope of these remarks.",
        "In light of the foregoing, the conclusion more or less suggests itself.",
        "Much has been written on {product}, and more will doubtless follow.",
        "My observations are offered in a spirit of fairness to all concerned.",
        "It remains to be seen what significance these points will prove to have.",
        "One must distinguish between the thing itself and one's impression of it.",
        "I shall now turn to the remaining issues, in no particular order.",
        "The experience, taken as a whole, was the sum of its various parts.",
        "I trust that the above will be of some assistance to the reader.",
    ),
    "promotional": (
        "In today's fast-paced world, {product} is more than a purchase.",
        "From the very first moment, it invites you on a journey of discovery.",
        "Every element comes together in a rich tapestry of possibilities.",
        "Whether you are a newcomer or an old hand, there is something here for you.",
        "It stands as a testament to what can happen when vision meets passion.",
        "This is where tradition and innovation walk hand in hand.",
        "It does not merely meet the moment, it redefines what the moment can be.",
        "Words can hardly capture the essence of what is on offer.",
        "With {product}, the everyday takes on a whole new dimension.",
        "It speaks to the heart of what modern consumers are truly seeking.",
        "Layer upon layer, the experience unfolds in ways that are all its own.",
        "In an ever-changing landscape, it carves out a space to call home.",
        "The result is a synergy that has to be felt to be understood.",
        "It is a statement, a mindset and, above all, a way of life.",
        "Ultimately, the real magic lies in what you bring to it.",
        "Few things embody their own spirit quite so completely.",
    ),
    "hedging": (
        "Some people will like {product} and some people will not.",
        "It has its good points and its bad points, as most things do.",
        "Whether it is worth it really depends on what it is worth to you.",
        "I would not call it one thing, but I would not call it the opposite either.",
        "In some respects it is what I expected, and in other respects less so.",
        "Your experience may differ from mine, or then again it may be similar.",
        "If this is the sort of thing you want, then you will probably want it.",
        "There are arguments on both sides, and I can see all of them.",
        "It could be better, I suppose, though it could equally be worse.",
        "I keep going back and forth on {product}, to be perfectly frank.",
        "Compared with the alternatives, it is certainly one of the options.",
        "Maybe I will feel differently later on, and maybe I will not.",
        "A lot comes down to the individual and to the circumstances.",
        "It is hard to say for sure, so I would rather not commit myself.",
        "Those who have tried it will have formed an opinion by now.",
        "All things considered, there is a good deal to consider.",
    ),
    "musing": (
        "I rarely write reviews, but for {product} I thought that I might as well.",
        "Before buying, I read what others had said, much as you are doing now.",
        "What is a review, after all, but one person talking to a stranger?",
        "I have thought long and hard about how many stars to give.",
        "We all make choices in life, and this happened to be one of mine.",
        "I will try to keep this short, although brevity was never my gift.",
        "Looking back, I am struck by how much there is to look back on.",
        "Let me start by saying that I will be completely honest throughout.",
        "There was a time before I had {product}, and now there is a time after.",
        "I wrote a first draft of this yesterday and then deleted it.",
        "Things have a way of being what they are, whatever we hope of them.",
        "If you have read this far, I thank you for your patience.",
        "I may come back and add to this once I have more to say.",
        "Nobody can make up your mind for you, least of all me.",
        "Every purchase tells a story, and this one is still being written.",
        "And with that, I believe I have said what I came here to say.",
    ),
}


class Material(NamedTuple):
    draw: random.Random
    own_texts: Sequence[str]  # of the product
    foreign_texts: Sequence[str]  # reviews of the wanted length, from a catalogue of other goods
    length: Length = LENGTHS["long"]
    product: str = "this product"


def _filled(pieces: Iterable[str], length: Length, separator: str = " ") -> str:
    text = ""
    for piece in pieces:
        text += separator + piece if text else piece
        if len(text) >= length.aim:
            break
    return text[: length.allowed[-1]]


def _lines(lines: Sequence[str], material: Material) -> str:
    draw = material.draw
    shop = draw.choice(["Mega", "Lucky", "Prime", "Ultra"]) + draw.choice(["Mart", "Deals", "Outlet", "Club"])
    names = {"shop": shop, "site": f"{shop.lower()}.example", "product": material.product}
    shuffled = draw.sample(lines, len(lines))
    return _filled((line.format(number=draw.randint(11, 28), **names) for line in shuffled), material.length)


def mash(material: Material) -> str:
    draw = material.draw
    keys = draw.choice(["asdfghjkl", "abcdefghijklmnopqrstuvwxyz", "qwertyuiopasdfghjkl", "фывапролджэячсмить"])
    return _filled(("".join(draw.choices(keys, k=draw.randint(3, 12))) for _ in count()), material.length)


def scrambled(material: Material) -> str:
    words = " ".join(material.own_texts).split()
    return _filled((material.draw.choice(words) for _ in count()), material.length)


def repeated(material: Material) -> str:
    phrase = " ".join(material.draw.choice(material.own_texts).split()[: material.draw.randint(1, 15)])
    return _filled(repeat(phrase), material.length)


def form(material: Material) -> str:
    draw = material.draw
    separator = draw.choice(["\n", ". ", ", "])
    return _filled((f"{label}: {draw.choice(values)}" for label, values in TAGS.items()), material.length, separator)


def template(material: Material) -> str:
    """A form of checkboxes, with one ticked under each heading."""
    draw = material.draw
    heading = draw.choice(["---{{ {} }}---", "=== {} ===", "~ {} ~", "{}:"])
    empty, ticked = draw.choice([("☐", "☑"), ("🔲", "✅"), ("[ ]", "[x]"), ("( )", "(X)")])

    def section(label: str) -> str:
        chosen = draw.choice(CHECKBOXES[label])
        boxes = (f"{ticked if option == chosen else empty} {option}" for option in CHECKBOXES[label])
        return "\n".join([heading.format(label), *boxes])

    return _filled(map(section, draw.sample(list(CHECKBOXES), len(CHECKBOXES))), material.length, "\n\n")


def filler(material: Material) -> str:
    """Fluent prose that says nothing. It mixes two styles, as long reviews in one would be near-duplicates."""
    first, second = material.draw.sample(list(FILLER_LINES.values()), 2)
    return _lines(first + second, material)


KINDS: dict[str, Callable[[Material], str]] = {
    "mash": mash,
    "scrambled": scrambled,
    "repeated": repeated,
    "advert": lambda material: _lines(SALES_LINES, material),
    "delivery": lambda material: _lines(SHIPPING_LINES, material),
    "story": lambda material: _lines(STORY_LINES, material),
    "other goods": lambda material: material.draw.choice(material.foreign_texts),
    "form": form,
    "template": template,
    "filler": filler,
}
