"""Reads the package's lists of words, which have a section under each [name] and lines of "language: words"."""

from importlib.resources import files


def sections_of(package: str, file: str) -> dict[str, list[tuple[str, str]]]:
    """Returns each section's words, each after its language."""
    sections: dict[str, list[tuple[str, str]]] = {}
    for section in (files(package) / file).read_text(encoding="utf-8").split("[")[1:]:
        name, _, lines = section.partition("]")
        labelled = (line.partition(": ") for line in lines.splitlines())
        sections[name] = [(language, word) for language, _, words in labelled for word in words.split()]
    return sections
