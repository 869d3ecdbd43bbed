"""A synthetic shop whose votes come from who wrote a review, and from two of the shop's own columns."""

import random
from datetime import date, timedelta

PHRASES = (
    *("The lid closes well.", "It boils in three minutes.", "The handle stays cool.", "The cord is short."),
    *("Scale builds up quickly.", "It pours without drips.", "The light is too bright.", "The base slides about."),
)
COLUMNS = ("hours_used", "tier")


def reviewer_id(number):
    return f"zq{number:04}xk"


def reviewed(products=60, reviews=24, matters=True):
    """One in four of the 120 reviewers is followed. So are heavy users, and those of the tier gold."""
    draw, rows = random.Random(0), []
    for product in range(products):
        for number, who in enumerate(draw.sample(range(120), reviews)):
            hours, tier = round(draw.lognormvariate(2, 1), 1), draw.choice(["gold", "silver", ""])
            text = " ".join(draw.sample(PHRASES, draw.randint(1, 5)))
            by_context = 2.5 * (who % 4 == 0) + (hours > 15) + (tier == "gold") if matters else 1
            rows.append(
                {
                    "product_id": f"p{product}",
                    "review_id": f"r{number}",
                    "text": f"{text} I have had it for {draw.randrange(2, 900)} days.",
                    "rating": draw.choice([2, 4, 5, 5]),
                    "posted_at": date(2024, 12, 1) - timedelta(days=draw.randrange(900)),
                    "votes": int(2 ** (by_context + len(text) / 100 + draw.gauss(-1, 0.7))),
                    "customer_id": reviewer_id(who),
                    "hours_used": hours,
                    "tier": tier,
                }
            )
    return rows
