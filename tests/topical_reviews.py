"""Synthetic reviews of headphones whose topics and verdicts are known, and an encoder that knows just their words."""

import random
import re
import zlib
from datetime import date, timedelta

import numpy as np

from model.topics import prototypes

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
    for opinion in ("if you ask me", "to be honest", "in my view", "I must say", "as I see it", "without a doubt")
    for time in ("so far", "these days", "for now", "all in all", "after all", "at this point", "as of today")
]
PRAISE = {"love", "excellent", "happy", "beautiful", "perfectly", "delicious", "easy", "gripping", "helpful", "sharp"}
BLAME = {"hate", "terrible", "disappointed", "poor", "ugly", "disgusting", "hard", "dull", "rude", "not", "waste"}
NOUNS = {*SENTENCES, *" ".join(prototypes.NAMES_OF_THINGS).split()}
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


def toy_encode(texts):
    """A text's vector is the sum of its words'. One axis tells nouns, and one praise from blame."""

    def of_word(word):
        vector = np.random.default_rng(zlib.crc32(word.encode())).normal(size=64) / 8
        vector[:2] = (word in NOUNS) - 0.3, 2 * ((word in PRAISE) - (word in BLAME))
        return vector * (3 if word in NOUNS else 1)

    vectors = np.array([sum(map(of_word, re.findall(r"\w+", text.lower()) or [""])) for text in texts], np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
