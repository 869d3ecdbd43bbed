"""`premise explain` and `premise draft`: the gist on stdout, and on request the whole as a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flows.cli.printing import print_table, printable
from flows.runtime.summary import SYNTHETIC
from flows.settings import settings_file
from model.progress import log
from model.text.for_messages import shortened
from model.zero.matching import PassageMatch
from pipelines.explanation import in_words
from pipelines.explanation.explaining import Explanation, drafted, explained
from pipelines.explanation.published import Published
from pipelines.stages.repair import discarding_damaged_shards

ROWS = 5
PASSAGES = 20
WIDTH = 110


def explain(folder: Path, overrides: dict[str, Any], product_id: str, review_id: str | None, out: Path | None) -> None:
    with _published(folder, overrides, product_id) as published:
        explanations = explained(published, review_id)
    for explanation in explanations:
        print(printable(f"{explanation.review['review_id']}: {in_words.headline(published, explanation)}"))
        if explanation.review["incentivized"]:
            print("It is an incentivized review.")
        _print_score(explanation)
    _write(out, published, explanations)


def draft(
    folder: Path,
    overrides: dict[str, Any],
    product_id: str,
    title: str | None,
    text: str,
    rating: float | None,
    out: Path | None,
) -> None:
    with _published(folder, overrides, product_id) as published:
        explanation = drafted(published, title, text, rating)
    untouched = explanation.untouched
    print("To make this review more helpful:")
    for line in in_words.advice(published, explanation):
        print(printable(f"  - {line}"))
    print(f"\n{in_words.headline(published, explanation)}")
    _print_score(explanation)
    if not published.points:
        print("The product has no description with points to touch.")
    else:
        print(f"It leaves {len(untouched)} of the description's {len(published.points)} points untouched")
    if untouched:
        rows = [(f"{p.share:.0%}", ", ".join(p.key_words.values()), shortened(p.text, WIDTH)) for p in untouched]
        print_table(["reviews that touch it", "key words", "point"], rows)
    _write(out, published, [explanation])


@contextmanager
def _published(folder: Path, overrides: dict[str, Any], product_id: str) -> Iterator[Published]:
    workspace, settings = settings_file.opened(folder, overrides)
    with discarding_damaged_shards(workspace):
        published = Published.read(workspace, product_id, settings.photos, settings.encoders)
        if published.run.is_synthetic:
            print(SYNTHETIC)
        yield published


def _print_score(explanation: Explanation) -> None:
    for flag in explanation.flags:
        print(printable(f"Flag {flag.flag}: {flag.evidence}"))
    if main := in_words.main_reasons(explanation):
        print("What raises (+) and lowers (-) its score most:")
    for reason in main:
        print(printable(f"  {'+' if reason.contribution > 0 else '-'} {reason.reason}: {reason.evidence}"))
    print(f"\nThe arithmetic behind its score of {explanation.review['score']:z.3f}")
    rows = [(f"{line.shown:+z.3f}", line.name, line.evidence) for line in in_words.lines_by_reason(explanation)]
    print_table(["adds", "reason", "evidence"], rows)
    print()
    read = [(share, passage.text) for passage, share in explanation.parts.passages if share]
    if best := [(share, text) for share, text in sorted(read, reverse=True) if any(map(str.isalnum, text))][:ROWS]:
        rows = [(f"{share.added:+.3f}", f"{share.without:.3f}", shortened(text, WIDTH)) for share, text in best]
        print_table(["adds", "score without it", "one of its strongest sentences"], rows)
        print()
    if passages := explanation.match.passages:
        header = ["counts", "tells", "read as", "passage", "cosine", "its best match"]
        print_table(header, list(map(_matched, passages[:PASSAGES])))
        print()


def _matched(match: PassageMatch) -> list[str]:
    read = [f"{match.counts:.0%}", f"{match.tells:.2f}", match.read_as, shortened(match.passage, WIDTH // 2)]
    if match.best is None:
        return [*read, "", ""]
    whose, source = match.best
    return [*read, f"{source.cosine:.2f}", f"{whose}: {shortened(source.passage, WIDTH // 2)}"]


def _write(out: Path | None, published: Published, explanations: list[Explanation]) -> None:
    if out:
        from flows.reports.pages.explanation import write_explanations

        write_explanations(out, published, explanations)
        log.info("Wrote %s", out)
