"""The table [photos]. Its detection settings shape a model; its device and download settings do not."""

from dataclasses import dataclass, fields
from ipaddress import ip_network
from typing import Literal

from model.bounds import at_least
from model.photos.detector import DetectorChoices, PhotoSettings


@dataclass(frozen=True)
class PhotoSection(DetectorChoices):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    download: bool = False
    allowed_networks: tuple[str, ...] = ()
    connections: int = 32
    connections_per_host: int = 4
    timeout_seconds: float = 30
    retries: int = 3
    max_megabytes: float = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, self, "connections", "connections_per_host")
        at_least(0, self, "retries")
        at_least(0.001, self, "timeout_seconds", "max_megabytes")
        for network in self.allowed_networks:
            try:
                ip_network(network, strict=False)
            except ValueError as error:
                raise ValueError(f"allowed_networks takes addresses such as 10.1.0.0/16, not {network!r}") from error

    @property
    def detection(self) -> PhotoSettings:
        return PhotoSettings(**{field.name: getattr(self, field.name) for field in fields(DetectorChoices)})

    @property
    def max_bytes(self) -> float:
        return self.max_megabytes * 2**20
