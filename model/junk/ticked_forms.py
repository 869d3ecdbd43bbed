"""Finds a template whose boxes the reviewer ticked: a heading, "☐ Bad", "☑ Good", and the next heading."""

import re
from itertools import pairwise

from model.text.spans import Span

EMPTY_BOX = r"[☐□▢◻⬜🔲🔳❏❑○◯⚪]|\[[ _]{0,3}\]|\([ _]{1,3}\)"
TICKED_BOX = r"[☑☒🗹🗷]|\[ ?[xXхХ✓✔√×] ?\]|\( ?[xXхХ✓✔√×] ?\)"
# These also serve as the bullets of a reviewer's own list.
TICK = "☑\ufe0f|[✓✔✅❎❌✗✘■▣◼⬛●◉⚫🔘]"
BOX = re.compile(rf"(?:(?P<empty>{EMPTY_BOX})|{TICK}|(?P<box>{TICKED_BOX}))\ufe0f?")
# Every box in ASCII opens so, and this is much quicker to look for.
TRACE_OF_PLAIN_BOX = re.compile(r"[\[(][ _xX\]]")
LINE = re.compile(r"[^\n]+")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
# "---{ Looks }---", "Price:", "Music", and the field "Multiplayer: no".
CLEAR_HEADING = re.compile(r"\W{2,}+\w.*\W{2}|[^:]*:\W*+\w*|\W*+\w++(?:\W++\w++)?\W*")
LEAST_EMPTY_BOXES = 2
LEAST_TICKED_BOXES = 2
LEAST_HEADINGS = 3
LONGEST_OPTION = 120
LONGEST_HEADING = 60


def unticked_options(text: str) -> list[Span]:
    """Returns nothing unless some boxes are ticked, since an empty box is also a bullet."""
    options = [option for line in LINE.finditer(text) for option in _options_of(line)]
    unticked = [span for box, span in options if box["empty"]]
    is_ticked = any(box["box"] for box, _ in options) or _has_a_choice(options)
    return unticked if is_ticked and len(unticked) >= LEAST_EMPTY_BOXES else []


def _has_a_choice(options: list[tuple[re.Match[str], Span]]) -> bool:
    """Looks for a run of options that opens unticked and has a tick. In a list of two levels, "■" opens each run."""
    opens_unticked = False
    previous_end = None
    for box, (start, end) in options:
        if previous_end is None or LETTER_OR_DIGIT.search(box.string, previous_end, start):
            opens_unticked = bool(box["empty"])
        elif opens_unticked and not box["empty"]:
            return True
        previous_end = end
    return False


def ticked_form_in(text: str) -> list[Span]:
    """Returns the lines of a template, with their headings. Its unticked options may have been taken out."""
    if not (TRACE_OF_PLAIN_BOX if text.isascii() else BOX).search(text):
        return []
    spans: list[Span] = []
    boxes = 0
    are_headed = []  # For each run of options, whether it is clearly the answer to a heading.
    heading = None
    follows_an_option = is_within = False
    for line in LINE.finditer(text):
        words, whole = line[0].strip(), (line.start(), line.end() + 1)
        if options := _options_of(line):
            start, end = options[0][1][0], options[-1][1][1]
            label = text[line.start() : start].strip()
            if label or not follows_an_option:
                are_headed.append(_is_a_clear_heading(label or (heading[0].strip() if heading else "")))
            spans.append((line.start() if len(label) <= LONGEST_HEADING else start, end + 1))
            spans += [(heading.start(), heading.end() + 1)] if heading else []
            boxes += sum(bool(box["box"]) for box, _ in options)
            heading, follows_an_option, is_within = None, True, True
        elif not LETTER_OR_DIGIT.search(words):
            spans += [whole] if is_within else []
        else:
            is_within &= _is_a_clear_heading(words)
            spans += [whole] if is_within else []
            heading = line if len(words) <= LONGEST_HEADING and not words.endswith((".", "!")) else None
            follows_an_option = False
    has_headings = sum(are_headed) >= max(LEAST_HEADINGS, 0.8 * len(are_headed))
    return spans if boxes >= LEAST_TICKED_BOXES or has_headings or unticked_options(text) else []


def _is_a_clear_heading(words: str) -> bool:
    return len(words) <= LONGEST_HEADING and not words.endswith((".", "!")) and bool(CLEAR_HEADING.fullmatch(words))


def _options_of(line: re.Match[str]) -> list[tuple[re.Match[str], Span]]:
    """Returns each box of a line, with the span of its option. The words follow the box, unless a box ends the line."""
    text = line.string
    boxes = list(BOX.finditer(text, *line.span()))
    if not boxes:
        return []
    if LETTER_OR_DIGIT.search(text, boxes[-1].end(), line.end()):
        has_label = LETTER_OR_DIGIT.search(text, line.start(), boxes[0].start())
        edges = [boxes[0].start() if has_label else line.start(), *(box.start() for box in boxes[1:]), line.end()]
    else:
        edges = [line.start(), *(box.end() for box in boxes)]
    options = [
        (box, span) for box, span in zip(boxes, pairwise(edges), strict=True) if span[1] - span[0] <= LONGEST_OPTION
    ]
    # Boxes without words are a rating or a drawing: "■■■□□".
    return [(box, span) for box, span in options if len(boxes) == 1 or LETTER_OR_DIGIT.search(text, *span)]
