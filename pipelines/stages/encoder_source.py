"""Where a frozen encoder comes from: a name on Hugging Face, or a folder that workers may have to be sent."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from model.encoders.settings import FrozenEncoderSettings, Precision
from model.keys import fingerprint
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.stages.model_revisions import pinned
from pipelines.workspace.workspace import Workspace

SECONDS_TO_LOAD_AN_ENCODER = 10


@dataclass(frozen=True)
class EncoderSource:
    setting: str  # Two settings that name one folder are two encoders, and each fails by itself.
    name: str  # with its commit, which the workspace holds it to
    id: str  # It changes when the setting does, or a file of the folder, or the precision.
    precision: Precision | None
    folder: StagedFiles | None = None

    @classmethod
    def of_text(cls, settings: FrozenEncoderSettings, workspace: Workspace) -> Self:
        return cls._named("text", settings.text, settings.precision, workspace)

    @classmethod
    def of_photos(cls, settings: FrozenEncoderSettings, workspace: Workspace) -> Self:
        return cls._named("photos", settings.photos, settings.precision, workspace)

    @classmethod
    def _named(cls, setting: str, name: str, precision: Precision | None, workspace: Workspace) -> Self:
        folder = workspace.local(name)
        how = [precision] if precision else []
        if not folder.is_dir():
            return cls(setting, pinned(name, workspace), fingerprint(name, *how), precision)
        # Hashing gigabytes of weights every night would be slow.
        files = [(str(file.relative_to(folder)), file.stat().st_size, file.stat().st_mtime) for file in _files(folder)]
        return cls(setting, name, fingerprint(files, *how), precision, StagedFiles(folder))

    def staged(self, engine: Engine) -> Self:
        if self.folder is None:
            return self
        root = self.folder.root
        return replace(self, folder=engine.stage_files(f"encoder-{self.id}", root, _files(root)))

    def opened(self) -> str:
        """Returns what `from_cache_or_hub` takes, on this worker."""
        return str(self.folder.opened()) if self.folder else self.name


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*") if file.is_file())
