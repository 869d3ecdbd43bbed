"""Which files to read, and which of their columns hold our fields."""

from pydantic import ValidationInfo, field_validator

from pipelines.section import Section

REVIEW_FIELDS = (
    "product_id",
    "review_id",
    "title",
    "text",
    "rating",
    "posted_at",
    "votes",
    "down_votes",
    "photos",
    "category",
    "published",
)
PRODUCT_FIELDS = ("product_id", "title", "description", "photos", "category")


class SourceSettings(Section):
    reviews: list[str] = []  # noqa: RUF012
    products: str | None = None
    map: dict[str, str] = {}  # noqa: RUF012
    products_map: dict[str, str] = {}  # noqa: RUF012
    synthetic: bool = False

    @field_validator("map", "products_map")
    @classmethod
    def _known_fields(cls, mapping: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        fields = REVIEW_FIELDS if info.field_name == "map" else PRODUCT_FIELDS
        if unknown := sorted(set(mapping) - set(fields)):
            raise ValueError(f"there is no field {unknown[0]!r}; the fields are {', '.join(fields)}")
        return mapping
