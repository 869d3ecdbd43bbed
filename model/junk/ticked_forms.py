"""Finds a template whose boxes the reviewer ticked: a heading, "☐ Bad", "☑ Good", and the next heading."""

import re
from itertools import pairwise

from model.junk.words import Span

EMPTY_BOX = r"[☐□▢◻⬜🔲🔳❏❑○◯⚪]|\[[ _]{0,3}\]|\([ _]{1,3}\)"
TICKED_BOX = r"[☑☒🗹🗷]|\[ ?[xXхХ✓✔√×] ?\]|\( ?[xXхХ✓✔√×] ?\)"
# These also serve as the bullets of a reviewer's own list.
TICK = "☑\ufe0f|[✓✔✅❎❌✗✘■▣◼⬛●◉⚫🔘]"
BOX = re.compile(rf"(?:(?P<empty>{EMPTY_BOX})|{TICK}|(?P<box>{TICKED_BOX}))\ufe0f?")
LINE = re.compile(r"[^\n]+")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
LEAST_EMPTY_BOXES = 2
LEAST_TICKED_BOXES = 2
LEAST_HEADINGS = 4
LONGEST_OPTION = 120
# A longer ticked line holds a remark of the reviewer's own.
LONGEST_ANSWER = 70
LONGEST_HEADING = 60
RULES = " =-_~*#&+<>[]{}|•·─━═"


def unticked_options(text: str) -> list[Span]:
    """Returns nothing unless some boxes are ticked, since an empty box is also a bullet."""
    options = [option for line in LINE.finditer(text) for option in _options_of(line)]
    unticked = [(start, end) for box, (start, end) in options if box["empty"] and end - start <= LONGEST_OPTION]
    is_a_form = len(unticked) >= LEAST_EMPTY_BOXES and any(not box["empty"] for box, _ in options)
    return unticked if is_a_form else []


def ticked_form_in(text: str) -> list[Span]:
    """Returns the lines of a template, with their headings. Its unticked options may have been taken out."""
    if not BOX.search(text):
        return []
    spans: list[Span] = []
    headings = boxes = 0
    heading = None
    for line in LINE.finditer(text):
        options = _options_of(line)
        if options and all(
            end - start <= (LONGEST_OPTION if box["empty"] else LONGEST_ANSWER) for box, (start, end) in options
        ):
            start = options[0][1][0]
            has_label = _is_a_heading(text[line.start() : start])
            spans.append((line.start() if has_label else start, line.end() + 1))
            boxes += sum(bool(box["box"]) for box, _ in options)
            headings += bool(heading or (has_label and LETTER_OR_DIGIT.search(text, line.start(), start)))
            spans += [heading] if heading else []
            heading = None
        elif line[0].strip(RULES):
            heading = (line.start(), line.end() + 1) if not options and _is_a_heading(line[0]) else None
    return spans if boxes >= LEAST_TICKED_BOXES or headings >= LEAST_HEADINGS or unticked_options(text) else []


def _is_a_heading(line: str) -> bool:
    words = line.strip(RULES)
    return len(words) <= LONGEST_HEADING and not words.endswith((".", "!"))


def _options_of(line: re.Match[str]) -> list[tuple[re.Match[str], Span]]:
    """Returns each box of a line, with the span of its option. The words follow the box, unless a box ends the line."""
    text = line.string
    boxes = list(BOX.finditer(text, *line.span()))
    if not boxes:
        return []
    if LETTER_OR_DIGIT.search(text, boxes[-1].end(), line.end()):
        edges = [*(box.start() for box in boxes), line.end()]
    else:
        edges = [line.start(), *(box.end() for box in boxes)]
    options = zip(boxes, pairwise(edges), strict=True)
    # Boxes without words are a rating or a drawing: "■■■□□".
    return [(box, span) for box, span in options if len(boxes) == 1 or LETTER_OR_DIGIT.search(text, *span)]
