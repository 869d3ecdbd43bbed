"""A small shop without votes, in ordinary prose, and junk to plant in it. A language model invented all of it."""

DESCRIPTIONS = {
    "kettle": (
        "Glass electric kettle",
        "Boils 1.7 litres of water in five minutes. The lid opens at the press of a button. "
        "A removable mesh filter keeps limescale out of your tea. It switches itself off when it runs dry.",
    ),
    "boots": (
        "Leather hiking boots",
        "Waterproof leather keeps your feet dry on wet trails. The rubber sole grips rock and mud. "
        "A padded collar supports the ankle under a heavy pack.",
    ),
    "headphones": ("Wireless headphones", ""),
}
REVIEWS = {
    "kettle": [
        "A full jug boils in just under five minutes, and one mug takes about fifty seconds. The handle stays cool, "
        "but the glass gets very hot, so keep it away from children. After four months the lid still opens smoothly.",
        "It started to leak from the seam at the bottom after six weeks. There is a puddle under the base every "
        "morning, which frightens me in an electrical appliance. I would not buy this kettle again.",
        "We have hard water, and the limescale shows on the glass within days. A splash of vinegar clears it. "
        "The mesh filter comes out for rinsing and does keep the flakes out of my tea.",
        "The spout pours cleanly without dribbling down the side. It is louder than my old steel kettle, though.",
        "The first few boils tasted of plastic. That went away after a week, and the water is fine now.",
        "The cord is too short to reach the socket from our counter. Otherwise it heats water quickly.",
        "Der Wasserkocher ist schnell und schaltet sich zuverlässig ab. Leider wird das Glas außen sehr heiß, und der "
        "Deckel öffnet sich nicht weit genug, um den Kalk innen bequem zu entfernen.",
        "Broke in a week.",
    ],
    "boots": [
        "I walked two hundred miles in these over the summer without one blister. They run half a size small, so "
        "order up if you wear thick socks. The leather needed about a week to soften around the ankle.",
        "They are not waterproof at all. My socks were soaked after twenty minutes in wet grass, and the left sole "
        "began to peel away at the toe on my third hike. Poor quality for boots at this price.",
        "The grip on wet rock is the best that I have had. They are heavy, though, and my legs notice it on long "
        "climbs. The laces slip, so I swapped them for flat ones.",
        "Comfortable for wide feet, with plenty of room for the toes. The insole is thin and worth replacing.",
        "Good support for my weak ankles when I carry a big rucksack. A little warm for hot weather.",
        "The leather scuffs easily, but a coat of wax hides the marks and keeps the rain out.",
        "Las botas son muy cómodas desde el primer día y la suela agarra bien en el barro.",
        "Too narrow for me.",
    ],
    "headphones": [
        "The battery lasts me a whole week of commuting, and the noise cancelling takes away the rumble of the train. "
        "The bass is strong without drowning the voices. The ear pads get warm after two hours.",
        "They lose the Bluetooth connection whenever my phone is in my back pocket. Callers say that I sound distant.",
        "Clear sound for the money.",
    ],
}

# The cheap checks find these.
CHEAP_JUNK = {
    "gibberish": "sdfkjh qwrtpl zxcvbn mnbvcx lkjhgf dfghjk wrtypsd xcvbnml kjhgfds plmnbvc qzwxrct vbnmklp hjkldfg "
    "trwqsdf bnmxcvz ghjklrt pqwrtsd mnbvcxz fdsghjk zxcvqwr lkjpmnb cvbdfgt rtyfghv wsxqzcd plkmjnh",
    "repetition": "Best thing that I ever bought. " * 15,
    "advert": "Why pay more for this? Visit our store at www.bargains.example for the lowest prices, and use promo "
    "code SAVE for 50% off. It is a limited time offer with free shipping, so order now.",
}
# Only a real sentence encoder finds these.
SUBTLE_JUNK = {
    "off_topic": "The senate debated the pension reform until midnight on Thursday. Several ministers threatened to "
    "resign if the amendment passed. Opposition leaders have called for an early general election. Analysts expect "
    "the coalition to fall apart before the autumn. The president has so far declined to comment on the crisis.",
    "delivery_only": "The parcel was shipped on Monday and sat in the depot for nine days. The tracking page never "
    "showed where my package was. The courier then left it with a neighbour without ringing my bell. Delivery took "
    "almost three weeks in all. I will choose another shipping company the next time.",
    "filler": "There is a great deal that could be said here, and I have thought about saying it. Everyone has their "
    "own point of view, and mine is one of them. In the end, things are what they are, for better or for worse. "
    "Various aspects come into play when one considers the matter as a whole. That being said, it all depends on how "
    "you look at it. So that is more or less what I wanted to say.",
}
# It could be told of any goods, and is no junk.
REPAIRS = (
    "It stopped working after two months, so I rang the maker's helpline. They kept me on hold for an hour and then "
    "told me to post it to their repair centre at my own cost. Five weeks later it came back with the same fault. The "
    "second repair lasted three days. Now they say that the warranty has run out, and they refuse a refund."
)


def review_rows():
    return [
        {"product_id": product, "review_id": f"r{number}", "text": text, "posted_at": f"2024-01-{number + 1:02}"}
        for product, texts in REVIEWS.items()
        for number, text in enumerate(texts)
    ]


def product_rows():
    return [{"product_id": key, "title": title, "description": text} for key, (title, text) in DESCRIPTIONS.items()]
