"""Synthetic reviews of headphones whose topics and verdicts are known."""

import random
from datetime import date, timedelta

# For each topic, the sentences that praise it and those that complain of it.
SENTENCES = {
    "battery": (
        ["The battery is excellent {}.", "I love the battery {}.", "An excellent battery {}."],
        ["The battery is terrible {}.", "I hate the battery {}.", "A terrible battery {}."],
    ),
    "sound": (
        ["The sound is excellent {}.", "I love the sound {}.", "Such beautiful sound {}."],
        ["The sound is terrible {}.", "I hate the sound {}.", "Such poor sound {}."],
    ),
    "price": (
        ["The price is excellent {}.", "I am happy with the price {}.", "I love the price {}."],
        ["The price is terrible {}.", "I am disappointed with the price {}.", "I hate the price {}."],
    ),
}
ENDINGS = [
    f"{opinion} {time}"
    for opinion in ("if you ask me", "to be honest", "in my opinion", "I must say", "as I see it", "without a doubt")
    for time in ("so far", "these days", "for now", "all in all", "after all", "at this point", "as of today")
]
# The chance that a review of the product complains of a topic. The battery of "fading" has lately gone bad.
COMPLAINTS = {"loud": {"price": 0.9}, "tinny": {"sound": 0.9}, "fading": {}}
FIRST_DAY = date(2024, 1, 1)


def topical_rows(reviews=40):
    draw = random.Random(0)
    rows = []
    for product, complaints in COMPLAINTS.items():
        for number in range(reviews):
            chances = {"battery": 0.9} if product == "fading" and number >= 0.75 * reviews else complaints
            verdicts = {topic: draw.random() < chances.get(topic, 0) for topic in draw.sample(list(SENTENCES), 2)}
            said = [draw.choice(SENTENCES[topic][is_bad]) for topic, is_bad in verdicts.items()]
            rows.append(
                {
                    "product_id": product,
                    "review_id": f"r{number}",
                    "text": " ".join(sentence.format(draw.choice(ENDINGS)) for sentence in said),
                    "rating": 2 if any(verdicts.values()) else 4,
                    "posted_at": FIRST_DAY + timedelta(days=9 * number),
                    "category": "Headphones",
                }
            )
    return rows
