"""Synthetic reviews for the study, in which one planted cause earns the votes."""

import random

from tests.files import write_csv

FILLER = "box table window garden paper street bottle chair kitchen shelf road river cable button glass ticket".split()  # noqa: SIM905
# Of Empath's category fear, and of our word class contrast.
CAUSES = {"fear": ["afraid", "terrified", "scared", "frightened"], "contrast": ["but", "however", "although", "yet"]}
DECOYS = ["than", "very", "maybe", "money", "music", "doctor", "happy", "you", "not", "dog", "the", "wedding"]


def write_planted(path, causes=("fear",), shuffled=False, products=120, seed=0):
    """Each cause is a category. All reviews hold words of both causes at random, in their last sentence."""
    draw, rows = random.Random(seed), []
    for number in range(products * len(causes)):
        cause = causes[number % len(causes)]
        for review in range(10):
            sentences = [[*draw.choices(FILLER, k=4), draw.choice(DECOYS)] for _ in range(draw.randint(3, 5))]
            held = {name: draw.random() < 0.5 for name in CAUSES}
            sentences[-1][:2] = [draw.choice(words if held[name] else FILLER) for name, words in CAUSES.items()]
            votes = sum(draw.random() < (0.8 if held[cause] else 0.3) for _ in range(8))
            text = " ".join(" ".join(words).capitalize() + "." for words in sentences)
            facts = {"votes": votes, "down_votes": 8 - votes, "posted_at": f"2024-{draw.randint(1, 12):02}-01"}
            rows.append({"product_id": f"p{number}", "review_id": review, "category": cause, "text": text} | facts)
    if shuffled:
        for row, text in zip(rows, draw.sample([row["text"] for row in rows], len(rows)), strict=True):
            row["text"] = text
    return write_csv(path, rows)
