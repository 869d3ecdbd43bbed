"""Range checks for the settings in model/, which must import without pydantic."""


def at_least(least: float, settings: object, *names: str) -> None:
    """Raises ValueError unless each named setting is at least `least`. NaN fails too."""
    for name in names:
        if not getattr(settings, name) >= least:
            raise ValueError(f"{name} must be at least {least}")


def share(settings: object, *names: str) -> None:
    """Raises ValueError unless each named setting lies in [0, 1)."""
    for name in names:
        if not 0 <= getattr(settings, name) < 1:
            raise ValueError(f"{name} must be at least 0 and less than 1")
