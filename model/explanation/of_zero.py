"""The reasons of premise-zero that need no encoder. premise-plus shares those for junk."""

from collections.abc import Iterator

from model.explanation.reasons import Reason, Scored, counted
from model.zero.scores import zero_terms


def zero_reasons(scored: Scored) -> Iterator[list[Reason]]:
    terms = zero_terms(scored.signals)
    for row, signals in enumerate(scored.signals.rows()):
        evidence = junk_evidence(signals)
        yield [Reason(kind, float(values[row]), evidence[kind]) for kind, values in terms.items()]


def junk_evidence(signals: dict[str, float]) -> dict[str, str]:
    return {
        "content": f"{counted(signals['content'], 'character')}, with each thing counted once",
        "padding": f"{counted(signals['padding'], 'character')} of repeats and gibberish",
        "junk": f"{counted(signals['flags'], 'flag')} from the checks of its text",
    }
