"""Words for a person to read: a list, and the start of a long text."""

from collections.abc import Sequence


def listed(items: Sequence[str]) -> str:
    """Returns, for example, "lid, spout and handle"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def shortened(text: str, most: int) -> str:
    """Returns the start of a text on one line, in at most so many characters, and in whole words if it can."""
    text = " ".join(text[: 2 * most].split())
    if len(text) <= most:
        return text
    # A link, or a script without spaces, has no word's end nearby.
    space = text.rfind(" ", most // 2, most)
    return f"{text[: space if space > 0 else most - 1].rstrip(' ,;:.')}…"
