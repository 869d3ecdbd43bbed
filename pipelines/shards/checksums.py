"""Checksums inside JSON files. A changed digit leaves such a file valid, so parsing it proves nothing."""

import json
from collections.abc import Collection
from typing import Any

from model.keys import fingerprint

CHECKSUM = "checksum"


def sealed(content: dict[str, Any], unchecked: Collection[str] = ()) -> dict[str, Any]:
    """Returns the content with a checksum of all its keys but those that are `unchecked`."""
    covered = {key: value for key, value in content.items() if key != CHECKSUM and key not in unchecked}
    return content | {CHECKSUM: fingerprint(json.loads(json.dumps(covered)))}


def unsealed(content: dict[str, Any], unchecked: Collection[str] = ()) -> dict[str, Any]:
    """Returns the content without its checksum, or raises ValueError if the two differ. Older files have none."""
    if CHECKSUM in content and content[CHECKSUM] != sealed(content, unchecked)[CHECKSUM]:
        raise ValueError("it differs from its checksum")
    return {key: value for key, value in content.items() if key != CHECKSUM}
