"""The settings whose values name a place. The command line needs to know them before it loads any."""

PATH_SETTINGS = (
    "control.outcomes",
    "embedding.path",
    "encoder.name",
    "encoders.text",
    "encoders.photos",
    "photos.weights",
    "sources.products",
)


def is_destination(key: str) -> bool:
    """True of export.to, and of export.also.NAME.to."""
    return key.startswith("export.") and key.endswith(".to")
