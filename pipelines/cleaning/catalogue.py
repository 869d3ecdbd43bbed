"""Erases the rows that a catalogue's patches drop. Until then, they are still in the files that are patched."""

from dataclasses import replace

from model.progress import Progress
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.parts import written_whole
from pipelines.catalogue.patches import patch_of


def without_dropped_rows(catalogue: Catalogue) -> Catalogue:
    """Writes such parts whole, and then the manifest that names them. Being killed midway loses nothing."""
    folder = catalogue.part_folder
    contents = catalogue.contents.model_copy(deep=True)
    progress = Progress("clean", "parts", len(contents.products) + len(contents.reviews))
    done = 0
    for kind, parts in (("products", contents.products), ("reviews", contents.reviews)):
        for number, part in enumerate(parts):
            if len(patch_of(folder, part).dropped):
                parts[number] = written_whole(folder, kind, part)
            progress.reach(done := done + 1)
    if contents != catalogue.contents:
        contents.save(catalogue.folder, folder)
    return replace(catalogue, contents=contents)
