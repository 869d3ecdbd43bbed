"""Damages a sample's bytes, or its structure."""

import copy
from random import Random
from typing import Any

from tests.fuzz.odd_values import LONG, odd_name, odd_text, odd_value

EXTREME_INTEGERS = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x40")


def encoded(text: str) -> bytes:
    """Half a surrogate pair becomes an escape. As raw bytes it would only ever test the decoder."""
    return text.encode(errors="backslashreplace")


def mutated_bytes(content: bytes, random: Random) -> bytes:
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randint(0, len(content))
        end = start + random.choice([1, 1, 2, 4, 16, 64, 256])
        before, stretch, after = content[:start], content[start:end], content[end:]
        match random.randrange(8):
            case 0 | 1:
                stretch = bytes(byte ^ (1 << random.randrange(8)) for byte in stretch[:1]) + stretch[1:]
            case 2:
                stretch = b""
            case 3:
                stretch = after = b""
            case 4:
                stretch = content[random.randint(0, len(content)) :][: random.randint(1, 200)]
            case 5:
                stretch *= LONG // max(1, len(stretch))
            case 6:
                stretch = random.choice(EXTREME_INTEGERS) + stretch[4:]
            case 7:
                stretch = encoded(odd_text(random)) + stretch
        content = before + stretch + after
    return content


def mutated_grid(grid: list[list[str]], random: Random) -> list[list[str]]:
    """The first row is the header."""
    grid = [list(row) for row in grid]
    for _ in range(random.randint(1, 3)):
        row = random.choice(grid)
        place = random.randrange(len(row) or 1)
        match random.randrange(7):
            case 0:
                grid[0][place : place + 1] = [odd_name(random)]
            case 1:
                name, cell = random.choice([odd_name(random)[:50], *grid[0][:1]]), odd_text(random)[:50]
                copies = random.choice([1, 1, 1, 1, 3, 3, 100, 2500])
                grid = [grid[0] + [name] * copies, *(cells + [cell] * copies for cells in grid[1:])]
            case 2:
                cell = odd_text(random)
                for cells in grid[1:7]:
                    cells[place : place + 1] = [cell]
            case 3:
                del row[place:]
            case _:
                row[place : place + 1] = [odd_text(random)]
    return grid


def mutated_tree(tree: Any, random: Random) -> Any:
    """Replaces, renames, wraps or removes some values of parsed JSON."""
    root = [copy.deepcopy(tree)]
    slots = _slots(root)
    for holder, key in random.sample(slots, min(len(slots), random.randint(1, 3))):
        match random.randrange(5):
            case 0 if isinstance(holder, dict):
                holder[odd_name(random)] = holder.pop(key, None)
            case 1 if isinstance(holder, dict):
                holder.pop(key, None)
            case 2 if isinstance(holder, list) or key in holder:
                holder[key] = random.choice([[holder[key]], {odd_name(random): holder[key]}])
            case _:
                holder[key] = odd_value(random)
    return root[0]


def _slots(holder: Any) -> list[tuple[Any, Any]]:
    keys = list(holder) if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else []
    return [slot for key in keys for slot in [(holder, key), *_slots(holder[key])]]
