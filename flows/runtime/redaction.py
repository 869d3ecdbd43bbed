"""Keeps users' values out of Prefect, whose database cannot erase one review.

A warning may show a value in one form only: such as "VALUE", or like "VALUE". The terminal prints it, and Prefect
gets the warning without it.
"""

import re

# Greedy, since the value may hold quotes and line breaks.
EXAMPLE = re.compile(r'\b(such as|like) ".*"', re.DOTALL)


def without_examples(message: str) -> str:
    return EXAMPLE.sub(r'\1 "…"', message)
