"""What premise-plus adds to the settings of PREMISE."""

from dataclasses import dataclass, replace
from typing import Literal

from model.bounds import at_least
from model.networks.settings import NetworkSettings


@dataclass(frozen=True)
class PlusSettings:
    exposure: bool = True
    # Whether a PREMISE network is trained too. None trains none, but goes on using an older model that has one.
    matching: Literal["auto", "always", "never"] | None = None
    matching_steps: int = 400
    matching_size: int = 64

    def __post_init__(self) -> None:
        at_least(1, self, "matching_steps", "matching_size")

    @property
    def trains_network(self) -> bool:
        return self.matching in ("auto", "always")

    def sizes(self, network: NetworkSettings) -> NetworkSettings:
        """Returns the network's settings with its layer sizes capped by the matching size."""
        most = max(1, self.matching_size // network.heads) * network.heads
        widths = {name: min(getattr(network, name), most) for name in ("text_size", "photo_size", "shared_size")}
        return replace(network, **widths, feedforward_size=min(network.feedforward_size, 2 * most))  # type: ignore[arg-type]
