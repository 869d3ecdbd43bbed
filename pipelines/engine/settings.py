"""Where Beam runs, and how much runs at once."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pipelines.workspace.section import Section


class EngineSettings(Section):
    runner: str = "local"  # local, dask, or the name of any Beam runner
    address: str | None = None
    workers: int | None = Field(default=None, ge=1)  # None: one for each core, or each thread of a Dask cluster
    device: Literal["auto", "cpu"] = "auto"  # cpu keeps all work off GPUs, whatever photos.device says
    options: tuple[str, ...] = ()
    accelerator: str | None = None
    wait_seconds: float = Field(default=120, gt=0)  # for a cluster that has lost all its workers

    @model_validator(mode="after")
    def _has_address(self) -> Self:
        if self.runner == "dask" and not self.address:
            raise ValueError("the runner dask needs engine.address, such as tcp://scheduler:8786")
        return self
